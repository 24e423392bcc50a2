import {
  allOf,
  anyOf,
  countExecutions,
  IS_RUNNING,
  ofType,
  where,
  whereInstant,
} from '../temporal-config/visibility';
import { newTenant } from '../test/support/tenant';
import { cpuMs, stateTransitions } from './cost';
import { assertMadeBefore, inParallel, ok, range, sleepUntil, wholeSecondIn } from './load';
import { Handler, type Language, standsFor, type Tally, tally } from './receipts';
import type { Report } from './report';
import { type Contender, type Rig, withRig } from './rig';

/** Time allowed to make each one and be at rest again, as a multiple of a warm-up job's CPU: machines and stores differ. */
const SET_UP = {
  schedules: { neverlost: 1.8, V1: 0.5, V2: 0.6 },
  jobs: { neverlost: 0.8, V1: 0.2, V2: 0.2 },
};
type Kind = keyof typeof SET_UP;
const REST_MS = 4000;
const WARM_UP_JOBS = 300;
const PROGRESS_EVERY = 2500;

export interface HerdOptions {
  size: number;
  kind?: Kind;
  language?: Language;
  /** Another tenant's one-second `ALLOW` schedule runs all the while. */
  withBystander?: boolean;
}

export interface HerdResult extends Tally {
  /** From before the herd is made until all is at rest after it, so work done ahead of the instant counts. */
  cpuMsPerRun: number;
  transitionsPerRun: number;
  /** The bystander's worst lag while the herd drained and was tidied up after. */
  bystanderMs?: number;
}

/** Returns how to stop it. A fire that was merged counts from its own instant, and one that never came is infinitely late. */
async function startBystander({ stack }: Rig, fromAt: number): Promise<(toAt: number) => Promise<number>> {
  const tenant = await newTenant(stack);
  const handler = await Handler.start(stack, tenant.key);
  await ok(
    tenant.put('/v1/schedules/tick', {
      cron: '* * * * * *',
      timezone: 'UTC',
      overlap: 'ALLOW',
      handler: 'work',
    }),
  );
  return async (toAt) => {
    await handler.collect(1, ({ scheduledAt }) => scheduledAt >= toAt, 15_000);
    await ok(tenant.delete('/v1/schedules/tick'));
    const lags = range(Math.floor((toAt - fromAt) / 1000)).map((second) => {
      const at = fromAt + second * 1000;
      const run = handler.receipts().find((receipt) => standsFor(receipt, at, 1000));
      return (run?.receivedAt ?? Infinity) - at;
    });
    return Math.max(...lags);
  };
}

/** A count reads every open run, so a larger herd is counted less often. */
async function untilRunsHaveClosed({ stack }: Rig, at: number, size: number): Promise<void> {
  const isOpen = anyOf([
    where('WorkflowType', '=', 'bare'),
    allOf([ofType('run'), whereInstant('dueAt', '<', at + 1)]),
  ]);
  while ((await countExecutions(stack.client, [IS_RUNNING, isOpen])) > 0)
    await sleepUntil(Date.now() + Math.max(1000, size / 2));
}

/**
 * A real herd meets workers that have been running, not code that has yet to be compiled.
 * Returns the time to allow, on this rig, for making one of a kind.
 */
export async function warmUp(rig: Rig, handler: Handler, kind: Kind): Promise<number> {
  const { contender, side, pids, settled } = rig;
  const cpuBefore = cpuMs(pids());
  await side.addJobs(
    range(WARM_UP_JOBS).map((index) => `warm-${index}`),
    Date.now(),
  );
  await handler.collect(WARM_UP_JOBS, () => true);
  await settled();
  handler.receipts().length = 0;
  return (SET_UP[kind][contender] * (cpuMs(pids()) - cpuBefore)) / WARM_UP_JOBS;
}

export async function herdOn(report: Report, rig: Rig, options: HerdOptions): Promise<HerdResult> {
  const { size, kind = 'schedules', language, withBystander } = options;
  const { contender, stack, tenant, side, pids } = rig;
  const handler = await Handler.start(stack, tenant.key, language);
  const eachMs = await warmUp(rig, handler, kind);
  const transitionsBefore = await stateTransitions(stack.client);
  const ids = range(size).map((index) => `herd-${index}`);
  const at = wholeSecondIn(size * eachMs + REST_MS);
  const stopBystander = withBystander ? await startBystander(rig, at) : undefined;
  report.progress(`${contender}: making ${size} ${kind}, due in ${Math.round((at - Date.now()) / 1000)} s`);

  const cpuBefore = cpuMs(pids());
  if (kind === 'jobs') await side.addJobs(ids, at);
  else {
    let made = 0;
    await inParallel(ids, async (id) => {
      await side.saveSchedule(id, { at });
      if (++made % PROGRESS_EVERY === 0) report.progress(`${contender}: ${made} made`);
    });
  }
  report.progress(`${contender}: made, with ${Math.round((at - Date.now()) / 1000)} s to spare`);
  assertMadeBefore(at);

  await sleepUntil(at);
  await handler.collect(size, () => true);
  report.progress(`${contender}: delivered in ${Math.round((Date.now() - at) / 1000)} s`);
  await untilRunsHaveClosed(rig, at, size);
  report.progress(`${contender}: all ended after ${Math.round((Date.now() - at) / 1000)} s`);
  const bystanderMs = await stopBystander?.(Date.now());
  await rig.settled();
  const cpuMsPerRun = (cpuMs(pids()) - cpuBefore) / size;
  const transitionsPerRun = ((await stateTransitions(stack.client)) - transitionsBefore) / size;
  return { ...tally(handler.receipts(), size), cpuMsPerRun, transitionsPerRun, bystanderMs };
}

export function measureHerd(report: Report, contender: Contender, options: HerdOptions): Promise<HerdResult> {
  return withRig(contender, (rig) => herdOn(report, rig, options));
}
