import { availableParallelism } from 'node:os';
import type { Case } from '../bench-case';
import { cpuMs } from '../cost';
import { SET_UP_MS } from '../herd';
import { inParallel, range, sleepUntil, wholeSecondIn } from '../load';
import { Handler, percentile, tally } from '../receipts';
import type { Report } from '../report';
import { type Contender, withRig } from '../rig';

const EVERY_MS = 10_000;
const HOLD_MS = 180_000;
const PROBE_MS = 20_000;
const PROBE_RATE = 30;
const MAX_LAG_MS = 2000;
const FIRST_CPU_SHARE = 0.9;
const STEP = 0.9;

interface Trial {
  isHeld: boolean;
  cpuMsPerRun: number;
}

/** Ten-second schedules, evenly spread. It gives up as soon as more than one run in a hundred must be late. */
function hold(report: Report, contender: Contender, perSecond: number, forMs: number): Promise<Trial> {
  return withRig(contender, async ({ stack, tenant, side, pids }) => {
    const handler = await Handler.start(stack, tenant.key);
    const size = (perSecond * EVERY_MS) / 1000;
    const startAt = wholeSecondIn(size * SET_UP_MS.schedules[contender] + 2000);
    const firstAt = (index: number): number => startAt + (index % (EVERY_MS / 1000)) * 1000;
    await inParallel(range(size), (index) =>
      side.saveSchedule(`s-${index}`, { at: firstAt(index), everyMs: EVERY_MS }),
    );
    await sleepUntil(startAt);
    const cpuBefore = cpuMs(pids());
    const allowed = (0.01 * perSecond * forMs) / 1000;
    let lagsMs: number[] = [];
    let spanMs = 0;
    const late = (): number => lagsMs.filter((lag) => lag >= MAX_LAG_MS).length;
    while (spanMs < forMs && late() <= allowed) {
      spanMs += EVERY_MS;
      await sleepUntil(startAt + spanMs + MAX_LAG_MS);
      const receipts = handler.receipts().filter(({ scheduledAt }) => scheduledAt < startAt + spanMs);
      ({ lagsMs } = tally(receipts, (perSecond * spanMs) / 1000));
    }
    const cpuMsPerRun = (cpuMs(pids()) - cpuBefore) / ((perSecond * (spanMs + MAX_LAG_MS)) / 1000);
    const summary = `p99 ${percentile(lagsMs, 0.99)} ms, ${cpuMsPerRun.toFixed(1)} ms of CPU a run`;
    report.progress(`${contender}: ${perSecond} a second for ${spanMs / 1000} s: ${summary}`);
    return { isHeld: late() <= allowed, cpuMsPerRun };
  });
}

/** Starts near the rate that would use every core, by a short probe, and steps until the verdict changes. */
async function highestRate(report: Report, contender: Contender): Promise<number> {
  const { cpuMsPerRun } = await hold(report, contender, PROBE_RATE, PROBE_MS);
  const holds = async (perSecond: number): Promise<boolean> =>
    (await hold(report, contender, perSecond, HOLD_MS)).isHeld;
  const first = Math.round((FIRST_CPU_SHARE * availableParallelism() * 1000) / cpuMsPerRun);
  let perSecond = first;
  while (perSecond > 0 && !(await holds(perSecond))) perSecond = Math.floor(perSecond * STEP);
  if (perSecond < first) return perSecond;
  while (await holds(Math.ceil(perSecond / STEP))) perSecond = Math.ceil(perSecond / STEP);
  return perSecond;
}

export const sustained: Case = async ({ report, peer }) => {
  const ours = await highestRate(report, 'neverlost');
  report.share('Recurring runs a second, held for three minutes', ours, await highestRate(report, peer), {
    atLeast: 0.7,
  });
};
