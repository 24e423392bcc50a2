import { sharedClient } from '../../support/shared';
import { admin, newTenant } from '../../support/tenant';
import { until } from '../../support/until';
import { answered, IDLE, inState, LATER, listHolds, numbered, pagesOf } from './fixtures';

function fail() {
  throw new Error('The ledger is locked');
}

test('a list, its filters and a read by id agree on every state', async () => {
  const api = await newTenant();
  await api.worker({ pass: () => 1, fail, hang: () => new Promise(() => undefined) });
  const jobs = {
    SCHEDULED: LATER,
    QUEUED: { runAt: '2020-01-01T00:00:00Z', handler: 'pass', queue: 'unserved' },
    RUNNING: { delay: '0s', handler: 'hang', heartbeatTimeout: 'off' },
    RETRYING: { delay: '0s', handler: 'fail', retry: { initialBackoff: '1h' } },
    SUCCEEDED: { delay: '0s', handler: 'pass' },
    FAILED: { delay: '0s', handler: 'fail', retry: { maxAttempts: 1 } },
    CANCELED: LATER,
  };
  for (const [state, job] of Object.entries(jobs)) await answered(201, api.put(`/v1/jobs/${state}`, job));
  await sharedClient().workflow.getHandle(`${api.id}~job~CANCELED`).terminate();

  for (const state of Object.keys(jobs)) {
    const { payload, result, ...read } = await inState(api, `/v1/jobs/${state}`, state);
    await listHolds(api, `/v1/runs?state=${state.toLowerCase()}`, [state]);
    expect((await api.get(`/v1/runs?jobId=${state}`)).body.items).toEqual([read]);
  }
  await listHolds(api, '/v1/runs?state=RUNNING,FAILED&state=CANCELED', ['RUNNING', 'FAILED', 'CANCELED']);
  await listHolds(api, '/v1/runs?queue=unserved', ['QUEUED']);
  await listHolds(api, '/v1/runs?trigger=manual', []);
  await listHolds(api, '/v1/jobs?from=2020-01-01T00:00:00Z&to=2020-01-01T00:00:00.001Z', ['QUEUED']);
  await listHolds(api, '/v1/jobs?from=0001-01-01T00:00:00Z&to=2020-01-01T00:00:00Z', []);
  await listHolds(api, '/v1/runs?to=9999-01-01T00:00:00Z', Object.keys(jobs));
  await listHolds(admin(), `/v1/admin/runs?tenantId=${api.id}&state=FAILED`, ['FAILED']);
  const { items } = await answered(200, api.get('/v1/runs'));
  expect(items.map((run) => 'endedAt' in run)).toEqual([false, false, false, false, true, true, true]);

  await answered(202, api.post('/v1/jobs/RUNNING/cancel'));
  const queues = await until('the backlog shows', async () => {
    const { body } = await api.get('/v1/queues?name=named');
    return body.items.at(-1).backlog === 1 && body.items;
  });
  expect(queues).toMatchObject([
    { name: 'default', workers: [{ identity: expect.any(String) }] },
    { name: 'named', workers: [], backlog: 0 },
    { name: 'unserved', workers: [] },
  ]);
});

test('a filter that only a closer look can judge still gives full pages', async () => {
  const api = await newTenant();
  const running = numbered('running', 5);
  const put = (ids: string[], queue: string) =>
    api.post('/v1/jobs', {
      jobs: ids.map((id) => ({ id, delay: '0s', handler: 'hang', queue, heartbeatTimeout: 'off' })),
    });
  await api.worker({ hang: () => new Promise(() => undefined) });
  await put(running, 'default');
  await put(numbered('queued', 12), 'unserved');
  await listHolds(api, '/v1/runs?state=RUNNING&limit=2', running);
  const pages = await pagesOf(api, '/v1/runs?state=RUNNING&limit=2');
  expect(pages.every((page) => page.length <= 2)).toBe(true);
  await until('the pages are full', async () => {
    const sizes = (await pagesOf(api, '/v1/runs?state=RUNNING&limit=2')).map((page) => page.length);
    return sizes.join() === '2,2,1';
  });
});

test('a staged run that an edit withdraws is in no list and cannot be read or cancelled', async () => {
  const api = await newTenant();
  await answered(201, api.put('/v1/schedules/s', { ...IDLE, startAt: new Date(Date.now() + 19_000) }));
  const staged = await until('a run is staged', async () => (await api.get('/v1/runs')).body.items[0]);
  expect(staged.state).toBe('SCHEDULED');
  await answered(200, api.put('/v1/schedules/s', IDLE));
  await answered(404, api.get(`/v1/runs/${staged.id}`));
  await answered(404, api.post(`/v1/runs/${staged.id}/cancel`));
  await listHolds(api, '/v1/runs', []);
  await listHolds(api, '/v1/runs?state=CANCELED', []);
});

test.each([
  ['job', (api, body) => api.put('/v1/jobs/j', { ...body, delay: '0s', payload: 'asked' })],
  [
    "schedule's run",
    async (api, body) => {
      await api.put('/v1/schedules/s', { ...IDLE, ...body });
      return api.post('/v1/schedules/s/runs', { payload: 'asked' });
    },
  ],
])(
  'a retry of a failed %s has its instant, key and payload, and is made once for a key',
  async (_kind, make) => {
    const api = await newTenant();
    const run = await answered(201, make(api, { handler: 'flaky', retry: { maxAttempts: 1 } }));
    const path = `/v1/runs/${run.id}`;
    expect(await answered(409, api.post(`${path}/retry`))).toMatchObject({
      code: 'not_retryable',
      state: 'QUEUED',
    });
    const worker = await api.worker({ flaky: ({ trigger }) => (trigger === 'RETRY' ? 'fixed' : fail()) });
    await inState(api, path, 'FAILED');

    const retry = () => answered(201, api.post(`${path}/retry`, undefined, { 'Idempotency-Key': 'k' }));
    const { id } = await retry();
    const { scheduledAt, idempotencyKey } = run;
    expect(await inState(api, `/v1/runs/${id}`, 'SUCCEEDED')).toMatchObject({
      ...{ trigger: 'RETRY', retryOf: run.id, payload: 'asked', result: 'fixed' },
      ...{ scheduledAt, idempotencyKey },
    });
    expect(await retry()).toMatchObject({ id, state: 'SUCCEEDED' });
    expect(worker.deliveries).toHaveLength(2);
  },
);
