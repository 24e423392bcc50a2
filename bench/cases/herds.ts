import { defaultStore } from '../../test/support/stack';
import type { Bench, Case } from '../bench-case';
import { type HerdOptions, type HerdResult, measureHerd } from '../herd';
import { assertMadeBefore, inParallel, range, sleepUntil } from '../load';
import { Handler, tally } from '../receipts';
import { withRig } from '../rig';
import { neverlostSide } from '../sides';

const MINUTE_MS = 60_000;

function compare({ report }: Bench, name: string, ours: HerdResult, peer: HerdResult, times: number): void {
  report.gain(`${name}: p99 lag, ms`, ours.p99Ms, peer.p99Ms, { atLeast: times });
  report.faults(name, ours, peer);
  report.share(`${name}: CPU per run, ms`, ours.cpuMsPerRun, peer.cpuMsPerRun);
  report.share(`${name}: transitions per run`, ours.transitionsPerRun, peer.transitionsPerRun);
}

async function race(
  bench: Bench,
  name: string,
  options: HerdOptions,
  times: number,
): Promise<[HerdResult, HerdResult]> {
  const ours = await measureHerd(bench.report, 'neverlost', options);
  const peer = await measureHerd(bench.report, bench.peer, { ...options, withBystander: false });
  compare(bench, name, ours, peer, times);
  return [ours, peer];
}

export const herd: Case = async (bench) => {
  const { report } = bench;
  const options = { size: 500 };
  const ours = await measureHerd(report, 'neverlost', options);
  const V1 = await measureHerd(report, 'V1', options);
  const V2 = await measureHerd(report, 'V2', options);
  bench.peer = V1.p99Ms <= V2.p99Ms ? 'V1' : 'V2';
  report.share('Herd of 500: p99 lag of built-in Schedules V1, beside V2, ms', V1.p99Ms, V2.p99Ms);
  compare(bench, 'Herd of 500', ours, { V1, V2 }[bench.peer], defaultStore() === 'postgres' ? 5 : 10);
  report.curves['500 schedules'] = {
    neverlost: ours.lagsMs,
    'Schedules V1': V1.lagsMs,
    'Schedules V2': V2.lagsMs,
  };
};

export const python: Case = async (bench) => {
  await race(bench, 'Herd of 500, untuned Python worker', { size: 500, language: 'python' }, 3);
};

export const bigHerd: Case = async (bench) => {
  const { report } = bench;
  const [ours, peer] = await race(bench, 'Herd of 2,000', { size: 2000, withBystander: true }, 6);
  const [inTime = 0, peerInTime = 0] = [ours, peer].map(
    ({ lagsMs }) => lagsMs.filter((lag) => lag <= 2000).length,
  );
  report.share('Herd of 2,000: runs within 2 s', inTime, peerInTime, { atLeast: 10 });
  report.value(
    "Herd of 2,000: worst lag of another tenant's one-second schedule, ms",
    ours.bystanderMs ?? NaN,
    { atMost: 2000 },
  );
  report.curves['2,000 schedules'] = { neverlost: ours.lagsMs, [`Schedules ${bench.peer}`]: peer.lagsMs };
};

export const jobHerd: Case = async (bench) => {
  await race(bench, 'Herd of 2,000 jobs', { size: 2000, kind: 'jobs' }, 2);
};

/** Both sides share one server, half a minute apart, so that three herds of each take three minutes. */
export const threeHerds: Case = ({ report, peer }) =>
  withRig(peer, async ({ stack, tenant, side }) => {
    const size = 300;
    const handler = await Handler.start(stack, tenant.key);
    const firstAt = Math.ceil((Date.now() + 45_000) / MINUTE_MS) * MINUTE_MS;
    const peerFirstAt = firstAt + MINUTE_MS / 2;
    await inParallel(range(size), (index) =>
      neverlostSide(tenant).saveSchedule(`ours-${index}`, { at: firstAt, everyMs: MINUTE_MS }),
    );
    await inParallel(range(size), (index) =>
      side.saveSchedule(`peer-${index}`, { at: peerFirstAt, everyMs: MINUTE_MS }),
    );
    assertMadeBefore(firstAt);
    for (const minute of range(3)) {
      const herdAt = async (at: number): Promise<ReturnType<typeof tally>> => {
        await sleepUntil(at);
        return tally(await handler.collect(size, ({ scheduledAt }) => scheduledAt === at), size);
      };
      const ours = await herdAt(firstAt + minute * MINUTE_MS);
      const theirs = await herdAt(peerFirstAt + minute * MINUTE_MS);
      const name = `300 schedules each minute, herd ${minute + 1}`;
      report.gain(`${name}: p99 lag, ms`, ours.p99Ms, theirs.p99Ms, { atLeast: 8 });
      report.faults(name, ours, theirs);
    }
  });

export const fairness: Case = async ({ report }) => {
  const alone = await measureHerd(report, 'neverlost', { size: 500 });
  const shared = await measureHerd(report, 'neverlost', { size: 500, withBystander: true });
  report.value(
    "Herd of 500: worst lag of another tenant's one-second schedule, ms",
    shared.bystanderMs ?? NaN,
    { atMost: 2000 },
  );
  report.share('Herd of 500: p99 lag with that tenant, beside alone, ms', shared.p99Ms, alone.p99Ms, {
    atMost: 1.5,
  });
};
