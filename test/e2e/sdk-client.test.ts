import { randomUUID } from 'node:crypto';
import { ApiError, NeverlostClient } from '../../sdk/client';
import { sharedStack } from '../support/shared';
import { tenantWithKey } from '../support/tenant';
import { until } from '../support/until';

const tenantId = `sdk-${randomUUID()}`;
const YEARLY = { cron: '0 0 1 1 *', timezone: 'UTC', handler: 'work' };
/** Every call that got a good answer, as "METHOD /path". */
const answered = new Set<string>();
let admin: NeverlostClient['admin'];
let client: NeverlostClient;
let apiKey: string;

const recording: typeof fetch = async (url, init) => {
  const response = await fetch(url, init);
  if (response.ok) answered.add(`${init!.method} ${new URL(url as string).pathname}`);
  return response;
};

async function all<Item>(items: AsyncIterable<Item>) {
  const found: Item[] = [];
  for await (const item of items) found.push(item);
  return found;
}

function ended(id: string) {
  return until(`${id} has ended`, () => client.runs.get(id).then((run) => run.endedAt && run));
}

beforeAll(async () => {
  const { apiUrl: url, adminKey } = sharedStack();
  admin = new NeverlostClient({ url, apiKey: adminKey, fetch: recording }).admin;
  ({ apiKey } = await admin.tenants.create({ id: tenantId }));
  client = new NeverlostClient({ url, apiKey, fetch: recording });
  await tenantWithKey(sharedStack(), tenantId, apiKey).worker({
    work: (run) => run.payload,
    fail: () => Promise.reject(new Error('no')),
  });
});

it('saves, changes, lists and deletes schedules', async () => {
  const { etag } = await client.schedules.put('a', YEARLY);
  await Promise.all(['b', 'c'].map((id) => client.schedules.put(id, YEARLY)));
  const changed = await client.schedules.put('a', { ...YEARLY, description: 'new' }, { ifMatch: etag });
  expect(await client.schedules.put('a', await client.schedules.get('a'))).toEqual(changed);
  await expect(client.schedules.delete('a', { ifMatch: etag })).rejects.toMatchObject({
    code: 'precondition_failed',
  });
  expect(await client.schedules.pause('a', { note: 'why' })).toMatchObject({ pause: { note: 'why' } });
  expect((await client.schedules.resume('a')).status).toBe('ACTIVE');
  expect((await client.schedules.audit('a')).unaccounted).toEqual([]);
  await until(
    'all three are listed',
    async () => (await all(client.schedules.list({ limit: 1 }))).length === 3,
  );
  await client.schedules.delete('a');
  await expect(client.schedules.get('a')).rejects.toMatchObject({ status: 404, code: 'not_found' });
});

it('makes one run of a run-now whose first answer is lost', async () => {
  await client.schedules.put('lossy', { ...YEARLY, overlap: 'ALLOW' });
  const lost: { id: string }[] = [];
  const losing: typeof fetch = async (url, init) => {
    const response = await recording(url, init);
    if (lost.length > 0) return response;
    lost.push((await response.json()) as { id: string });
    throw new TypeError('fetch failed');
  };
  const lossy = new NeverlostClient({ url: client.url, apiKey, fetch: losing });
  const run = await lossy.schedules.runNow('lossy', { payload: { n: 1 } });
  expect(run.id).toBe(lost[0]!.id);
  expect((await ended(run.id)).result).toEqual({ n: 1 });
});

it('starts, reads and cancels a backfill', async () => {
  await client.schedules.put('past', { ...YEARLY, queue: 'unserved' });
  const range = { from: '2020-01-01T00:00:00Z', to: '2023-01-01T00:00:00Z' };
  const { id } = await client.backfills.create('past', range);
  expect((await client.backfills.get('past', id)).count).toBe(3);
  expect(await all(client.backfills.list('past'))).toMatchObject([{ id }]);
  expect((await client.backfills.cancel('past', id)).status).toBe('CANCELED');
});

it('saves, cancels and retries jobs', async () => {
  const runAt = new Date(Date.now() + 3_600_000);
  const { id } = await client.jobs.put('later', { runAt, handler: 'work' });
  expect((await client.jobs.get('later')).scheduledAt).toBe(runAt.toISOString());
  const { items } = await client.jobs.putMany([
    { id: 'good', delay: '1h', handler: 'work' },
    { id: 'bad', delay: 'soon', handler: 'work' },
  ]);
  expect(items.map(({ status }) => status)).toEqual([201, 400]);
  expect((await client.jobs.cancel('good')).state).toBe('CANCELED');
  expect((await client.runs.cancel(id)).state).toBe('CANCELED');
  expect(await ended((await client.runs.retry(id)).id)).toMatchObject({ state: 'SUCCEEDED', retryOf: id });
  await until(
    'both are listed',
    async () => (await all(client.jobs.list({ state: 'CANCELED' }))).length === 2,
  );
  expect((await client.runs.page({ jobId: 'good' })).items).toHaveLength(1);
  expect((await admin.runs.page({ tenantId, jobId: 'good' })).items).toMatchObject([{ tenantId }]);
});

it('throws a refusal with its code and fields', async () => {
  const error = await client.schedules
    .put('bad', { ...YEARLY, cron: '0 25 * * *' })
    .catch((thrown) => thrown);
  expect(error).toBeInstanceOf(ApiError);
  expect(error).toMatchObject({ code: 'invalid_request', errors: [{ field: 'cron' }] });
  expect(error.message).toContain('25');
});

it('previews, and reads queues, alerts, health and its own tenant', async () => {
  const { fires } = await client.preview({
    cron: '0 0 1 1 *',
    timezone: 'UTC',
    after: '2030-06-01T00:00:00Z',
    count: 1,
  });
  expect(fires).toEqual(['2031-01-01T00:00:00.000Z']);
  expect((await all(client.queues.list({ name: 'named' }))).map(({ name }) => name)).toContain('named');
  expect((await client.tenant.update({ alertWebhook: null })).alertWebhook).toBeNull();
  expect((await client.tenant.get()).id).toBe(tenantId);
  expect([await client.health(), await client.ready()]).toEqual([{ status: 'ok' }, { status: 'ok' }]);

  await client.jobs.put('doomed', { delay: '0s', handler: 'fail', retry: { maxAttempts: 1 } });
  const alert = await until(
    'it alerts',
    async () => (await client.alerts.page({ type: 'run.failed' })).items[0],
  );
  expect(await all(admin.alerts.list({ tenantId, type: 'run.failed' }))).toEqual([alert]);
});

it('administers tenants', async () => {
  const { tenants } = admin;
  expect((await tenants.update(tenantId, { quotas: { pendingJobs: 77 } })).quotas.pendingJobs).toBe(77);
  expect((await tenants.suspend(tenantId)).suspended).toBe(true);
  expect((await tenants.restore(tenantId)).suspended).toBe(false);
  const key = await tenants.addKey(tenantId);
  expect((await tenants.get(tenantId)).keys).toHaveLength(2);
  await tenants.revokeKey(tenantId, key.id);
  expect((await tenants.get(tenantId)).keys).toHaveLength(1);
  expect((await tenants.page({ limit: 1 })).items).toHaveLength(1);
  expect(await admin.metrics()).toContain('# TYPE');
});

it('has, by the tests above, made every call that the API has', async () => {
  const { paths } = await client.openApi();
  const operations = Object.entries(paths as Record<string, object>).flatMap(([path, methods]) =>
    Object.keys(methods).map((method) => `${method.toUpperCase()} ${path}`),
  );
  const uncalled = operations.filter((operation) => {
    const pattern = new RegExp(`^${operation.replace(/\{\w+\}/g, '[^/]+')}$`);
    return ![...answered].some((call) => pattern.test(call));
  });
  expect(operations.length).toBeGreaterThan(30);
  // The page for people is no call of a client's.
  expect(uncalled.filter((operation) => !operation.startsWith('GET /docs'))).toEqual([]);
});
