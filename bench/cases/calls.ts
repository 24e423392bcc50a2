import type { Case } from '../bench-case';
import { CLIENTS, inParallel, ok, range, sleepUntil, timed, timings } from '../load';
import { percentile } from '../receipts';
import { type Rig, withRig } from '../rig';

const HOUR_MS = 3_600_000;

const JOB_ROUNDS = 7;
const WARM_UP_ROUNDS = 3;
const JOBS_A_ROUND = 400;

interface Round {
  addMs: number;
  cancelMs: number;
}

async function jobRound({ side, settled }: Rig, name: string): Promise<Round> {
  const ids = range(JOBS_A_ROUND).map((index) => `${name}-${index}`);
  const addMs = await timed(() => side.addJobs(ids, Date.now() + HOUR_MS));
  await settled();
  const cancelMs = await timed(() => inParallel(ids, side.cancelJob));
  await settled();
  return { addMs, cancelMs };
}

/** The sides take turns, since a machine's speed drifts. Their first rounds warm them up, and do not count. */
export const jobs: Case = ({ report, peer }) =>
  withRig('neverlost', (ours) =>
    withRig(peer, async (bare) => {
      const inTurn = (number: number): Promise<Round[]> =>
        inParallel([ours, bare], (rig) => jobRound(rig, `job-${number}`), 1);
      const rounds = (await inParallel(range(JOB_ROUNDS), inTurn, 1)).slice(WARM_UP_ROUNDS);
      const rates = (step: keyof Round): [number, number] => {
        const rate = (side: number): number =>
          (rounds.length * JOBS_A_ROUND * 1000) /
          rounds.reduce((sum, round) => sum + (round[side]?.[step] ?? NaN), 0);
        return [rate(0), rate(1)];
      };
      report.share('Jobs accepted a second, in batches', ...rates('addMs'), { atLeast: 0.8 });
      report.share('Jobs cancelled a second', ...rates('cancelMs'), { atLeast: 0.8 });
    }),
  );

export const admission: Case = ({ report }) =>
  withRig('neverlost', async ({ tenant, side, settled }) => {
    let pending = 0;
    const meanAt = async (count: number): Promise<number> => {
      await side.addJobs(
        range(count - pending).map((index) => `fill-${count}-${index}`),
        Date.now() + 24 * HOUR_MS,
      );
      pending = count;
      await settled();
      const put = (index: number): Promise<unknown> =>
        ok(tenant.put(`/v1/jobs/one-${count}-${index}`, { delay: '1d', handler: 'work' }));
      const times = await timings(200, put);
      return times.reduce((sum, ms) => sum + ms) / times.length;
    };
    const few = await meanAt(200);
    report.share('Admitting a job at 20,000 pending, beside 200: mean, ms', await meanAt(20_000), few, {
      atMost: 1.5,
    });
  });

/** Of ten calls: six reads by id, two lists, a new job and an edited schedule. */
export const api: Case = ({ report }) =>
  withRig('neverlost', async ({ tenant, side, settled }) => {
    const ids = range(200).map((index) => `item-${index}`);
    const at = Date.now() + 12 * HOUR_MS;
    await side.addJobs(ids, at);
    await inParallel(ids, (id) => side.saveSchedule(id, { at }));
    await settled();
    let calls = 0;
    const call = async (): Promise<{ isWrite: boolean; ms: number }> => {
      const number = calls++;
      const id = ids[(number * 7 + Math.floor(number / 200)) % ids.length] ?? '';
      const choices = [
        ...Array<() => Promise<unknown>>(3).fill(() => ok(tenant.get(`/v1/schedules/${id}`))),
        ...Array<() => Promise<unknown>>(3).fill(() => ok(tenant.get(`/v1/jobs/${id}`))),
        () => ok(tenant.get('/v1/schedules?limit=20')),
        () => ok(tenant.get('/v1/runs?limit=20')),
        () => ok(tenant.put(`/v1/jobs/new-${number}`, { delay: '1d', handler: 'work' })),
        () => side.saveSchedule(id, { at: at + number * 1000 }),
      ];
      return { isWrite: number % 10 >= 8, ms: await timed(choices[number % 10] as () => Promise<unknown>) };
    };
    const saturation = (2000 * 1000) / (await timed(() => inParallel(range(2000), call, 2 * CLIENTS)));
    await settled();

    // Calls leave on time whether or not earlier ones have been answered.
    const startAt = Date.now();
    const gapMs = 2000 / saturation;
    const results = await Promise.all(
      range(Math.round(15_000 / gapMs)).map((index) => sleepUntil(startAt + index * gapMs).then(call)),
    );
    const p99 = (isWrite: boolean): number =>
      percentile(
        results.filter((each) => each.isWrite === isWrite).map(({ ms }) => ms),
        0.99,
      );
    report.value('API saturation, 80% reads, calls a second', saturation);
    report.value('API at half of that: p99 of reads, ms', p99(false), { atMost: 100 });
    report.value('API at half of that: p99 of writes, ms', p99(true), { atMost: 250 });
  });
