import { newTenant } from '../test/support/tenant';
import { until } from '../test/support/until';
import { cpuMs, stateTransitions } from './cost';
import { inParallel, ok, range, sleepUntil, wholeSecondIn } from './load';
import { Handler, type Language, type Tally, tally } from './receipts';
import type { Report } from './report';
import { type Contender, type Rig, withRig } from './rig';

/** Time allowed to make each one, and to be at rest again, before the instant. */
const SET_UP_MS = { schedules: { neverlost: 36, V1: 10, V2: 10 }, jobs: { neverlost: 24, V1: 4, V2: 4 } };
const REST_MS = 6000;

export interface HerdOptions {
  size: number;
  kind?: 'schedules' | 'jobs';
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
    // While a large herd is tidied up after, a write can be answered 503.
    await until(
      'it is deleted',
      async () => (await tenant.delete('/v1/schedules/tick')).status < 500,
      120_000,
    );
    const lags = range(Math.floor((toAt - fromAt) / 1000)).map((second) => {
      const at = fromAt + second * 1000;
      const run = handler
        .receipts()
        .find(({ scheduledAt, covers }) => at <= scheduledAt && at > scheduledAt - covers * 1000);
      return (run?.receivedAt ?? Infinity) - at;
    });
    return Math.max(...lags);
  };
}

async function untilRunsHaveClosed({ stack }: Rig, at: number): Promise<void> {
  const query = `ExecutionStatus = 'Running' AND (WorkflowType = 'bare' OR (WorkflowType = 'run' AND NlDueAt = '${new Date(at).toISOString()}'))`;
  while ((await stack.client.workflow.count(query)).count > 0) await sleepUntil(Date.now() + 1000);
}

export function measureHerd(report: Report, contender: Contender, options: HerdOptions): Promise<HerdResult> {
  const { size, kind = 'schedules', language, withBystander } = options;
  return withRig(contender, async (rig) => {
    const { stack, tenant, side, pids } = rig;
    const handler = await Handler.start(stack, tenant.key, language);
    const ids = range(size).map((index) => `herd-${index}`);
    const at = wholeSecondIn(size * SET_UP_MS[kind][contender] + REST_MS);
    const stopBystander = withBystander ? await startBystander(rig, at) : undefined;
    report.progress(`${contender}: making ${size} ${kind}, due in ${Math.round((at - Date.now()) / 1000)} s`);

    const cpuBefore = cpuMs(pids());
    if (kind === 'jobs') await side.addJobs(ids, at);
    else await inParallel(ids, (id) => side.saveSchedule(id, { at }));
    report.progress(`${contender}: made, with ${Math.round((at - Date.now()) / 1000)} s to spare`);
    if (Date.now() > at - 1000)
      throw new Error('This machine was too slow to make the herd before its instant');

    await sleepUntil(at);
    await handler.collect(size, () => true);
    await untilRunsHaveClosed(rig, at);
    const bystanderMs = await stopBystander?.(Date.now());
    await rig.settled();
    const cpuMsPerRun = (cpuMs(pids()) - cpuBefore) / size;
    const transitionsPerRun = (await stateTransitions(stack.client)) / size;
    return { ...tally(handler.receipts(), size), cpuMsPerRun, transitionsPerRun, bystanderMs };
  });
}
