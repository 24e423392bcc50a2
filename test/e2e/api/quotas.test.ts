import { admin, newTenant, type TestTenant } from '../../support/tenant';
import { until } from '../../support/until';
import { answered, IDLE, inState, LATER, listHolds, numbered, statusCounts } from './fixtures';

/** It counts as faster than a minute, and does not fire while a test runs. */
const FAST = { every: '1s', startAt: '2200-01-01T00:00:00Z', handler: 'report' };

async function usageOf(api: TestTenant) {
  return (await answered(200, api.get('/v1/tenant'))).usage;
}

function batchOf(ids: string[]) {
  return { jobs: ids.map((id) => ({ id, ...LATER })) };
}

test('pausing frees room, usage matches the list, and a resume past the quota is refused', async () => {
  const api = await newTenant(undefined, { quotas: { activeSchedules: 2 } });
  await answered(201, api.put('/v1/schedules/a', IDLE));
  await answered(201, api.put('/v1/schedules/b', IDLE));
  const refused = await api.put('/v1/schedules/c', IDLE);
  expect(refused.body).toMatchObject({
    status: 429,
    code: 'quota_exceeded',
    quota: 'activeSchedules',
    limit: 2,
  });
  expect(refused.headers.get('retry-after')).toMatch(/^\d+$/);
  await answered(404, api.get('/v1/schedules/c'));

  await answered(200, api.post('/v1/schedules/a/pause'));
  await answered(201, api.put('/v1/schedules/c', IDLE));
  await answered(429, api.post('/v1/schedules/a/resume'));
  await answered(429, api.put('/v1/schedules/a', { ...IDLE, paused: false }));
  await answered(200, api.put('/v1/schedules/b', { ...IDLE, payload: 'an edit needs no room' }));
  await answered(201, api.put('/v1/schedules/d', { ...IDLE, paused: true }));
  expect(await usageOf(api)).toEqual({ activeSchedules: 2, subMinuteSchedules: 0, pendingJobs: 0 });
  await listHolds(api, '/v1/schedules?status=ACTIVE', ['b', 'c']);

  await answered(204, api.delete('/v1/schedules/b'));
  await answered(200, api.post('/v1/schedules/a/resume'));
});

test('schedules faster than a minute are counted on create, edit and resume', async () => {
  const api = await newTenant(undefined, { quotas: { subMinuteSchedules: 1 } });
  await answered(201, api.put('/v1/schedules/a', FAST));
  expect(await answered(429, api.put('/v1/schedules/b', FAST))).toMatchObject({
    quota: 'subMinuteSchedules',
  });
  expect(await usageOf(api)).toMatchObject({ activeSchedules: 1, subMinuteSchedules: 1 });
  await answered(201, api.put('/v1/schedules/b', IDLE));
  await answered(429, api.put('/v1/schedules/b', FAST));
  await answered(200, api.put('/v1/schedules/b', { ...FAST, paused: true }));
  await answered(429, api.post('/v1/schedules/b/resume'));
  await answered(200, api.put('/v1/schedules/a', IDLE));
  await answered(200, api.post('/v1/schedules/b/resume'));
});

test('a resume and a speed-up at once cannot pass the quota together', async () => {
  const api = await newTenant(undefined, { quotas: { subMinuteSchedules: 0 } });
  for (const path of numbered('/v1/schedules/s', 3)) {
    await answered(201, api.put(path, { ...IDLE, paused: true }));
    const answers = await Promise.all([api.put(path, FAST), api.post(`${path}/resume`)]);
    expect(statusCounts(answers)).toEqual({ 200: 1, 429: 1 });
  }
});

test('a race of creates fills the schedule quota exactly', async () => {
  const api = await newTenant(undefined, { quotas: { activeSchedules: 4 } });
  const answers = await Promise.all(numbered('/v1/schedules/s', 20).map((path) => api.put(path, IDLE)));
  expect(statusCounts(answers)).toEqual({ 201: 4, 429: 16 });
});

test('batches and PUTs that race fill the job quota exactly', async () => {
  const api = await newTenant(undefined, { quotas: { pendingJobs: 25 } });
  const batches = ['a', 'b'].map(
    async (name) => (await api.post('/v1/jobs', batchOf(numbered(name, 20)))).body.items,
  );
  const puts = numbered('/v1/jobs/c', 20).map((path) => api.put(path, LATER));
  expect(statusCounts((await Promise.all([...batches, ...puts])).flat())).toEqual({ 201: 25, 429: 35 });
  expect(await usageOf(api)).toMatchObject({ pendingJobs: 25 });
});

test('a batch of 1,000 stops at the quota, and usage stays exact', async () => {
  const api = await newTenant(undefined, { quotas: { pendingJobs: 520 } });
  const { items } = await answered(200, api.post('/v1/jobs', batchOf(numbered('j', 1000))));
  expect(statusCounts(items)).toEqual({ 201: 520, 429: 480 });
  await until('usage is exact', async () => (await usageOf(api)).pendingJobs === 520);
});

test('a full tenant can move a job, and gets room from a cancel, an ending and a raise', async () => {
  const api = await newTenant(undefined, { quotas: { pendingJobs: 1 } });
  await answered(201, api.put('/v1/jobs/a', LATER));
  await answered(200, api.put('/v1/jobs/a', LATER));
  await answered(429, api.put('/v1/jobs/b', LATER));
  const canceled = await answered(200, api.post('/v1/jobs/a/cancel'));
  await answered(201, api.put('/v1/jobs/b', { ...LATER, delay: '0s' }));
  await answered(409, api.put('/v1/jobs/a', LATER));
  await answered(429, api.post(`/v1/runs/${canceled.id}/retry`));

  await api.worker({ expire: () => null });
  await inState(api, '/v1/jobs/b', 'SUCCEEDED');
  await until('the room is seen', async () => (await api.put('/v1/jobs/c', LATER)).status === 201);
  await answered(200, admin().patch(`/v1/admin/tenants/${api.id}`, { quotas: { pendingJobs: 2 } }));
  await answered(201, api.put('/v1/jobs/d', LATER));
  await answered(429, api.put('/v1/jobs/e', LATER));
});

test('calls past the rate are refused with Retry-After, for that tenant alone', async () => {
  const flooder = await newTenant(undefined, { quotas: { apiCallsPerSecond: 1, apiBurst: 5 } });
  const other = await newTenant();
  const flood = (api: TestTenant) => Promise.all(numbered('/v1/jobs/j', 60).map((path) => api.get(path)));
  const [flooded, others] = await Promise.all([flood(flooder), flood(other)]);
  expect(statusCounts(others)).toEqual({ 404: 60 });
  expect(statusCounts(flooded)[404]).toBeGreaterThanOrEqual(5);
  const refused = flooded.find(({ status }) => status === 429);
  expect([refused?.body.code, refused?.headers.get('retry-after')]).toEqual(['rate_limited', '1']);
  await until('the rate allows a call', async () => (await flooder.get('/v1/tenant')).status === 200);
});
