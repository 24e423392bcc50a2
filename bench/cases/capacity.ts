import type { Case } from '../bench-case';
import { type Cost, type Costs, MEASURES, predict, project } from '../capacity-model';
import { cpuMs, stateTransitions } from '../cost';
import { inParallel, iso, ok, range, sleepUntil, timings, wholeSecondIn } from '../load';
import { Handler, percentile } from '../receipts';
import { type Rig, withRig } from '../rig';

const DATABASES = ['temporal', 'temporal_visibility'];
const HALF_DAY_MS = 43_200_000;
const UNITS = { cpuMs: 'CPU, ms', transitions: 'transitions', bytes: 'bytes' };

/** With no dead rows: a live database is larger by what vacuum has not yet reused. */
async function storedBytes({ stack }: Rig): Promise<number> {
  const sizes = DATABASES.map(async (database) => {
    await stack.cluster?.postgres.query(database, 'VACUUM FULL');
    return Number(
      await stack.cluster?.postgres.query(database, 'SELECT pg_database_size(current_database())'),
    );
  });
  return (await Promise.all(sizes)).reduce((sum, size) => sum + size);
}

/** What `work` adds, less the CPU that the stack uses in that time when it has nothing to do. */
async function costOf(
  rig: Rig,
  idleCpuShare: number,
  units: number,
  work: () => Promise<unknown>,
): Promise<Cost> {
  const [transitions, bytes] = [await stateTransitions(rig.stack.client), await storedBytes(rig)];
  const [startedAt, cpuBefore] = [Date.now(), cpuMs(rig.pids())];
  await work();
  await rig.settled();
  return {
    cpuMs: (cpuMs(rig.pids()) - cpuBefore - idleCpuShare * (Date.now() - startedAt)) / units,
    transitions: ((await stateTransitions(rig.stack.client)) - transitions) / units,
    bytes: ((await storedBytes(rig)) - bytes) / units,
  };
}

function loadsOn(
  { side, tenant }: Rig,
  handler: Handler,
): Record<'schedules' | 'jobs', (count: number) => Promise<unknown>> & {
  /** Makes the schedules, and returns the wait for their runs. */
  runs(schedules: number, everyMs: number, each: number): Promise<() => Promise<unknown>>;
} {
  let batch = 0;
  const ids = (count: number): string[] => range(count).map((index) => `b${batch++}-${index}`);
  return {
    schedules: (count) =>
      inParallel(ids(count), (id) => side.saveSchedule(id, { at: Date.now() + HALF_DAY_MS })),
    jobs: (count) => side.addJobs(ids(count), Date.now() + HALF_DAY_MS),
    async runs(schedules, everyMs, maxRuns) {
      const names = ids(schedules);
      const body = {
        every: `${everyMs}ms`,
        handler: 'work',
        maxRuns,
        misfire: { policy: 'RUN_ALL' },
        overlap: 'FORBID',
      };
      await inParallel(names, (id) => ok(tenant.put(`/v1/schedules/${id}`, { ...body, paused: true })));
      return async () => {
        await inParallel(names, (id) => ok(tenant.post(`/v1/schedules/${id}/resume`, { catchUp: false })));
        await handler.collect(schedules * maxRuns, ({ id }) => names.includes(id));
        await sleepUntil(Date.now() + 1000);
      };
    },
  };
}

async function dispatchCpuMs(rig: Rig, handler: Handler): Promise<number> {
  const size = 300;
  const at = wholeSecondIn(28_000);
  const body = { startAt: iso(at), every: '1d', handler: 'work' };
  await inParallel(range(size), (index) => ok(rig.tenant.put(`/v1/schedules/herd-${index}`, body)));
  await sleepUntil(at);
  const samples: Array<[number, number]> = [[Date.now(), cpuMs(rig.pids())]];
  const sampler = setInterval(() => samples.push([Date.now(), cpuMs(rig.pids())]), 100);
  const receipts = await handler.collect(size, ({ id }) => id.startsWith('herd-'));
  clearInterval(sampler);
  const lastAt = Math.max(...receipts.map(({ receivedAt }) => receivedAt));
  const [, cpuAfter = NaN] = samples.find(([sampledAt]) => sampledAt >= lastAt) ?? samples.at(-1) ?? [];
  return (cpuAfter - (samples[0]?.[1] ?? NaN)) / size;
}

/** Always on PostgreSQL. Costs are fitted to the larger size, and then checked against a mix of other sizes. */
export const capacity: Case = ({ report }) =>
  withRig(
    'neverlost',
    async (rig) => {
      const handler = await Handler.start(rig.stack, rig.tenant.key);
      const load = loadsOn(rig, handler);
      await Promise.all([load.schedules(100), load.jobs(100), (await load.runs(20, 2000, 5))()]);
      await rig.settled();
      const idleBefore = cpuMs(rig.pids());
      await sleepUntil(Date.now() + 5000);
      const idleShare = (cpuMs(rig.pids()) - idleBefore) / 5000;
      const cost = (units: number, work: () => Promise<unknown>): Promise<Cost> =>
        costOf(rig, idleShare, units, work);
      const costsAt = async (size: number): Promise<Pick<Costs, 'schedule' | 'job' | 'run'>> => ({
        schedule: await cost(size, () => load.schedules(size)),
        job: await cost(size, () => load.jobs(size)),
        run: await cost(size, await load.runs(size / 15, Math.max(2000, size * 4), 15)),
      });
      const [small, large] = [await costsAt(150), await costsAt(1500)];
      for (const thing of ['schedule', 'job', 'run'] as const) {
        for (const measure of MEASURES) {
          report.share(
            `Per ${thing}, of 1,500 beside 150: ${UNITS[measure]}`,
            large[thing][measure],
            small[thing][measure],
          );
        }
      }
      const writeMs = percentile(await timings(50, () => load.jobs(1)), 0.5);
      const costs = { ...large, writeMs, dispatchCpuMs: await dispatchCpuMs(rig, handler) };
      report.value('One write, through the API, ms', costs.writeMs);
      report.value('CPU per run between its instant and its handler, ms', costs.dispatchCpuMs);
      await rig.settled();

      const runs = await load.runs(40, 2500, 16);
      const actual = await cost(1, () => Promise.all([load.schedules(400), load.jobs(900), runs()]));
      const predicted = predict(costs, { schedules: 400, jobs: 900, runs: 640 });
      for (const measure of MEASURES) {
        const name = `400 schedules, 900 jobs and 640 runs at once, predicted beside measured: ${UNITS[measure]}`;
        report.share(name, predicted[measure], actual[measure], { atLeast: 0.7, atMost: 1.3 });
      }
      for (const [name, value] of Object.entries(project(costs))) report.value(`Projected: ${name}`, value);
    },
    'postgres',
  );
