import { setTimeout as sleep } from 'node:timers/promises';
import type { Answer } from './http';
import type { TestTenant } from './tenant';
import type { TenantWorker } from './tenant-worker';
import { until } from './until';

const PAUSE_MS = 200;

/** Repeats a call that met a closed connection or a 503, as the contract tells a client to. */
export function retried(call: () => Promise<Answer>): Promise<Answer> {
  return until('the call is answered', async () => {
    const answer = await call();
    return answer.status !== 503 && answer;
  });
}

/** One-second schedules and a stream of jobs for the handler `work`, with the means to check that none is lost. */
export async function startSteadyLoad(
  tenant: TestTenant,
  worker: TenantWorker,
  schedules: number,
  template = {},
) {
  const work = { handler: 'work', ...template };
  const startAt = Math.ceil(Date.now() / 1000) * 1000 + 5000;
  const scheduleIds = Array.from({ length: schedules }, (_, index) => `steady-${startAt}-${index}`);
  const timing = {
    every: '1s',
    startAt: new Date(startAt),
    overlap: 'ALLOW',
    misfire: { policy: 'RUN_ALL' },
  };
  const saved = await Promise.all(
    scheduleIds.map((id) => tenant.put(`/v1/schedules/${id}`, { ...timing, ...work })),
  );

  const jobs = new Map<string, number | Error>();
  let isStopping = false;
  const writing = (async () => {
    while (!isStopping) {
      const id = `steady-${startAt}-job-${jobs.size}`;
      const answer = retried(() => tenant.put(`/v1/jobs/${id}`, { delay: '1s', ...work }));
      jobs.set(
        id,
        await answer.then(
          ({ status }) => status,
          (error) => error,
        ),
      );
      await sleep(PAUSE_MS);
    }
  })();

  const deliveries = () =>
    worker.deliveries.filter((run) => jobs.has(run.jobId) || scheduleIds.includes(run.scheduleId));
  const nameOf = (run: Record<string, any>) => run.jobId ?? `${run.scheduleId} ${run.scheduledAt}`;
  return {
    deliveries,
    /** Resolves when a fire that is still ahead has reached the worker. */
    async flows() {
      const now = Date.now();
      await until(
        'a later fire runs',
        () => deliveries().some((run) => run.scheduleId && Date.parse(run.scheduledAt) > now),
        60_000,
      );
    },
    /** Stops the load. Every call must have been accepted, and every job and fire so far must be one run. */
    async expectNothingLost() {
      isStopping = true;
      const endAt = Date.now();
      await writing;
      expect([...jobs].filter(([, status]) => status !== 200 && status !== 201)).toEqual([]);
      const fires = saved.flatMap(({ body: { id, nextFireAt } }) =>
        Array.from({ length: Math.ceil((endAt - Date.parse(nextFireAt)) / 1000) }, (_, second) =>
          nameOf({
            scheduleId: id,
            scheduledAt: new Date(Date.parse(nextFireAt) + second * 1000).toISOString(),
          }),
        ),
      );
      expect(Math.min(fires.length, jobs.size)).toBeGreaterThan(0);
      await until(
        'every job and fire has reached the worker',
        () => {
          const delivered = new Set(deliveries().map(nameOf));
          expect([...fires, ...jobs.keys()].filter((name) => !delivered.has(name))).toEqual([]);
          return true;
        },
        120_000,
      );
      for (const id of scheduleIds) await retried(() => tenant.delete(`/v1/schedules/${id}`));
      const distinct = (of: (run: any) => string) => new Set(deliveries().map(of)).size;
      expect(distinct((run) => run.runId)).toBe(distinct(nameOf));
      expect(distinct((run) => run.idempotencyKey)).toBe(distinct(nameOf));
    },
  };
}
