import { availableParallelism } from 'node:os';
import { anyOf, countExecutions, where } from '../../temporal-config/visibility';
import type { Case } from '../bench-case';
import { cpuMs } from '../cost';
import { warmUp } from '../herd';
import { assertMadeBefore, inParallel, range, sleepUntil, wholeSecondIn } from '../load';
import { Handler, percentile, tally } from '../receipts';
import type { Report } from '../report';
import { type Contender, withRig } from '../rig';

const EVERY_MS = 10_000;
const HOLD_MS = 180_000;
const PROBE_MS = 20_000;
const PROBE_RATE = 20;
const MAX_LAG_MS = 2000;
/** How far the ended runs that a list shows may trail those that are due. */
const MAX_BACKLOG_MS = 5000;
const STEP = 1.15;
const PRECISION = 1.07;

interface Trial {
  isHeld: boolean;
  cpuMsPerRun: number;
}

/** Ten-second schedules, evenly spread. It gives up as soon as more than one run in a hundred must be late. */
function hold(report: Report, contender: Contender, perSecond: number, forMs: number): Promise<Trial> {
  return withRig(contender, async (rig) => {
    const { stack, tenant, side, pids } = rig;
    const handler = await Handler.start(stack, tenant.key);
    const eachMs = await warmUp(rig, handler, 'schedules');
    const ended = (): Promise<number> =>
      countExecutions(stack.client, [
        anyOf([where('WorkflowType', '=', 'bare'), where('state', '=', 'SUCCEEDED')]),
        "ExecutionStatus = 'Completed'",
      ]);
    const endedBefore = await ended();
    const size = (perSecond * EVERY_MS) / 1000;
    const startAt = wholeSecondIn(size * eachMs + 5000);
    const firstAt = (index: number): number => startAt + (index % (EVERY_MS / 1000)) * 1000;
    await inParallel(range(size), (index) =>
      side.saveSchedule(`s-${index}`, { at: firstAt(index), everyMs: EVERY_MS }),
    );
    assertMadeBefore(startAt);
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
    const endedMs = (((await ended()) - endedBefore) * 1000) / perSecond;
    const backlogMs = Date.now() - startAt - endedMs;
    const summary = `p99 ${percentile(lagsMs, 0.99)} ms, ends ${Math.round(backlogMs)} ms behind, ${cpuMsPerRun.toFixed(1)} ms of CPU a run`;
    report.progress(`${contender}: ${perSecond} a second for ${spanMs / 1000} s: ${summary}`);
    return { isHeld: late() <= allowed && backlogMs <= MAX_BACKLOG_MS, cpuMsPerRun };
  });
}

/** Closes in on the highest rate that one contender holds, a trial at a time. */
class Search {
  private failed = Infinity;

  constructor(
    private readonly report: Report,
    private readonly contender: Contender,
    private next: number,
    public held = 0,
  ) {}

  /** Begins near the rate that would use every core, by a short probe. */
  static async probed(report: Report, contender: Contender): Promise<Search> {
    const { cpuMsPerRun } = await hold(report, contender, PROBE_RATE, PROBE_MS);
    return new Search(report, contender, Math.round((availableParallelism() * 1000) / cpuMsPerRun));
  }

  get isOver(): boolean {
    return this.failed <= finelyAbove(this.held);
  }

  async step(): Promise<void> {
    if (this.isOver) return;
    const { isHeld } = await hold(this.report, this.contender, this.next, HOLD_MS);
    this[isHeld ? 'held' : 'failed'] = this.next;
    const { held, failed } = this;
    if (failed === Infinity) this.next = Math.ceil(held * STEP);
    else this.next = Math.floor(held === 0 ? failed / STEP : (held + failed) / 2);
  }
}

function finelyAbove(rate: number): number {
  return Math.floor(rate * PRECISION) + 1;
}

/** Our trials take turns with V2's, since a machine's speed drifts. V1 then has to beat V2 to be the peer. */
export const sustained: Case = async ({ report }) => {
  const both = [await Search.probed(report, 'neverlost'), await Search.probed(report, 'V2')] as const;
  const [ours, V2] = both;
  while (!ours.isOver || !V2.isOver) for (const search of both) await search.step();
  const better = new Search(report, 'V1', finelyAbove(V2.held), V2.held);
  while (!better.isOver) await better.step();
  if (better.held === 0) throw new Error('The peer held no rate on this machine, so there is no ratio');
  report.share('Recurring runs a second, held for three minutes', ours.held, better.held, { atLeast: 0.7 });
};
