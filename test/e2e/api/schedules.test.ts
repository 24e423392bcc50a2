import { scheduleSchema } from '../../../domain/api/schedule';
import { scheduleWorkflowId } from '../../../domain/ids';
import { sharedClient } from '../../support/shared';
import { newTenant } from '../../support/tenant';
import { until } from '../../support/until';
import { answered, IDLE, inState, listHolds, numbered, pagesOf, statusCounts } from './fixtures';

const PATH = '/v1/schedules/report';

test('a schedule is completed from the defaults, and what GET gave can be put back unchanged', async () => {
  const api = await newTenant();
  const body = { cron: '0 2 * * *', timezone: 'america/new_york', handler: 'settle', overlap: 'allow' };
  const created = await answered(201, api.put(PATH, { ...body, retry: { maxAttempts: 5 } }));
  expect(scheduleSchema.parse(created)).toMatchObject({
    id: 'report',
    timezone: 'America/New_York',
    overlap: 'ALLOW',
    retry: { maxAttempts: 5, initialBackoff: '30s' },
    status: 'ACTIVE',
    lastRun: null,
    timingDescription: 'At 02:00 (America/New_York)',
  });
  const { fires } = await answered(
    200,
    api.post('/v1/preview', { cron: body.cron, timezone: body.timezone }),
  );
  const read = await api.get(PATH);
  expect(read.body).toMatchObject({ ...created, nextFireAt: fires[0] });
  expect(read.headers.get('etag')).toBe(created.etag);
  expect(await answered(200, api.put(PATH, read.body))).toMatchObject({ etag: created.etag });
});

test('If-Match lets exactly one of several edits through', async () => {
  const api = await newTenant();
  await answered(412, api.put(PATH, IDLE, { 'If-Match': '*' }));
  const { etag } = await answered(201, api.put(PATH, IDLE));
  const edits = numbered('edit', 6).map((payload) =>
    api.put(PATH, { ...IDLE, payload }, { 'If-Match': etag }),
  );
  expect(statusCounts(await Promise.all(edits))).toEqual({ 200: 1, 412: 5 });

  const now = await answered(200, api.get(PATH));
  await answered(412, api.put(PATH, now, { 'If-Match': etag }));
  await answered(412, api.delete(PATH, undefined, { 'If-Match': etag }));
  await answered(204, api.delete(PATH, undefined, { 'If-Match': now.etag.replaceAll('"', '') }));
});

test('a save keeps a pause unless it sets paused', async () => {
  const api = await newTenant();
  await answered(201, api.put(PATH, IDLE));
  const paused = { status: 'PAUSED', nextFireAt: null, pause: { note: 'migration' } };
  expect(await answered(200, api.post(`${PATH}/pause`, { note: 'migration' }))).toMatchObject(paused);
  expect(await answered(200, api.put(PATH, { ...IDLE, payload: 1 }))).toMatchObject(paused);
  expect(await answered(200, api.put(PATH, { ...IDLE, payload: 1, paused: false }))).not.toHaveProperty(
    'pause',
  );
  await answered(200, api.put(PATH, { ...IDLE, paused: true }));
  expect(await answered(200, api.post(`${PATH}/resume`))).toMatchObject({ status: 'ACTIVE' });
});

test('a deleted schedule is missing everywhere, and its id can be used again at once', async () => {
  const api = await newTenant();
  for (let round = 0; round < 3; round += 1) {
    await answered(201, api.put(PATH, IDLE));
    await answered(204, api.delete(PATH));
    await answered(404, api.get(PATH));
  }
  await answered(404, api.delete(PATH));
  await answered(404, api.get(`${PATH}/backfills`));
  for (const action of ['pause', 'resume', 'runs']) await answered(404, api.post(`${PATH}/${action}`));
  await listHolds(api, '/v1/schedules', []);
});

test('a terminated schedule is missing, and can be saved again', async () => {
  const api = await newTenant();
  await answered(201, api.put(PATH, IDLE));
  await sharedClient().workflow.getHandle(scheduleWorkflowId(api.id, 'report')).terminate();
  await answered(404, api.get(PATH));
  await answered(201, api.put(PATH, IDLE));
});

test('a crowd of edits is answered through every continue-as-new, and leaves one schedule', async () => {
  const api = await newTenant();
  const answers = await Promise.all(
    numbered('client', 4).map(async (client) => {
      const own = [];
      for (const payload of numbered(client, 10)) own.push(await api.put(PATH, { ...IDLE, payload }));
      return own;
    }),
  );
  expect(statusCounts(answers.flat())).toEqual({ 201: 1, 200: 39 });
  expect((await api.get(PATH)).body.etag).toMatch(/-40"$/);
  await listHolds(api, '/v1/schedules', ['report']);
});

test('a large payload comes back from a save, a read, a pause and a list', async () => {
  const api = await newTenant();
  const payload = { text: 'é'.repeat(30_000) };
  expect(await answered(201, api.put(PATH, { ...IDLE, payload }))).toMatchObject({ payload });
  expect(await answered(200, api.get(PATH))).toMatchObject({ payload });
  expect(await answered(200, api.post(`${PATH}/pause`))).toMatchObject({ payload });
  await listHolds(api, '/v1/schedules', ['report']);
  expect((await api.get('/v1/schedules')).body.items).toMatchObject([{ payload }]);
});

test('schedules are filtered by status, labels and search, in full pages', async () => {
  const api = await newTenant();
  const bodies = {
    bill_a: { labels: { team: 'pay', env: 'prod' }, description: 'Monthly Café invoices' },
    'bill-b': { labels: { team: 'pay', env: 'Prod' }, paused: true },
    sweep: { labels: { team: 'ops' }, description: 'monthly cleaning' },
    over: { startAt: '2020-01-01T00:00:00Z', endAt: '2020-06-01T00:00:00Z' },
  };
  for (const [id, body] of Object.entries(bodies)) {
    await answered(201, api.put(`/v1/schedules/${id}`, { ...IDLE, ...body }));
  }
  const expected = {
    'status=paused': ['bill-b'],
    'status=ACTIVE,ended': ['bill_a', 'sweep', 'over'],
    'label=team=pay': ['bill_a', 'bill-b'],
    'label=team=pay&label=env=prod': ['bill_a'],
    'search=bil': ['bill_a', 'bill-b'],
    'search=MONTHLY+café': ['bill_a'],
    'search=monthly&label=team=ops': ['sweep'],
    'search=': Object.keys(bodies),
  };
  for (const [query, ids] of Object.entries(expected)) await listHolds(api, `/v1/schedules?${query}`, ids);
  expect((await pagesOf(api, '/v1/schedules?limit=2')).map((page) => page.length)).toEqual([2, 2]);
});

test('run now honours Idempotency-Key and overlap, and leaves the next fire alone', async () => {
  const api = await newTenant();
  const { nextFireAt } = await answered(201, api.put(PATH, IDLE));
  const key = { 'Idempotency-Key': 'first' };
  const runNow = () => answered(201, api.post(`${PATH}/runs`, { payload: { n: 1 } }, key));
  const [run, twin] = await Promise.all([runNow(), runNow()]);
  expect(run).toMatchObject({ id: twin.id, trigger: 'MANUAL', state: 'QUEUED', payload: { n: 1 } });
  expect(await answered(409, api.post(`${PATH}/runs`, {}, key))).toMatchObject({
    code: 'idempotency_conflict',
  });
  expect(await answered(409, api.post(`${PATH}/runs`))).toMatchObject({ code: 'overlap', blockedBy: run.id });

  await api.worker({ report: ({ payload }) => payload.n + 1 });
  expect(await inState(api, `/v1/runs/${run.id}`, 'SUCCEEDED')).toMatchObject({ result: 2 });
  expect(await runNow()).toMatchObject({ id: run.id, state: 'SUCCEEDED' });
  await until(
    'the schedule shows its last run',
    async () => (await api.get(PATH)).body.lastRun?.id === run.id,
  );
  expect((await api.get(PATH)).body.nextFireAt).toBe(nextFireAt);
});

test('a backfill is started once for a key, and can be read and cancelled', async () => {
  const api = await newTenant();
  await answered(201, api.put(PATH, { cron: '0 0 1 1 *', timezone: 'UTC', handler: 'report' }));
  const range = { from: '2020-01-01T00:00:00Z', to: '2023-01-01T00:00:00Z' };
  const start = (body = range, key = 'a') => api.post(`${PATH}/backfills`, body, { 'Idempotency-Key': key });
  const { id, ...started } = await answered(202, start());
  expect(started).toMatchObject({ count: 3, remaining: 3, status: 'RUNNING' });
  expect(await answered(202, start())).toMatchObject({ id });
  await answered(409, start({ ...range, from: '2021-01-01T00:00:00Z' }));
  await answered(400, start({ ...range, to: '2999-01-01T00:00:00Z' }, 'future'));
  expect(await answered(200, api.post(`${PATH}/backfills/${id}/cancel`))).toMatchObject({
    status: 'CANCELED',
  });
  await answered(404, api.post(`${PATH}/backfills/other/cancel`));

  const second = await answered(202, start(range, 'b'));
  await api.worker({ report: () => null });
  await until('the backfill is complete', async () => {
    const { body } = await api.get(`${PATH}/backfills/${second.id}`);
    return body.status === 'COMPLETED' && body.succeeded === 3;
  });
  expect((await api.get(`${PATH}/backfills`)).body.items).toMatchObject([{ id: second.id }, { id }]);
});
