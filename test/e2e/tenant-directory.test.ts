import { randomUUID } from 'node:crypto';
import { tenantWorkflowId } from '../../domain/ids';
import { DEFAULT_QUOTAS } from '../../domain/tenant';
import { TenantDirectory, TooManyKeysError } from '../../tenants/directory';
import { newApiKey } from '../../tenants/keys';
import { MAX_KEYS } from '../../workflows/messages/tenant';
import { sharedClient } from '../support/shared';
import { Stack } from '../support/stack';
import { until } from '../support/until';

const newDirectory = () => new TenantDirectory(sharedClient());

async function created(directory: TenantDirectory, id = `a_b.c:${randomUUID()}`) {
  return { id, ...(await directory.create(id))! };
}

function spyOnDescribes() {
  return jest.spyOn(sharedClient().workflowService, 'describeWorkflowExecution');
}

afterEach(() => jest.restoreAllMocks());

test('a new tenant works at once, even if it was looked for before, and its id is then taken', async () => {
  const directory = newDirectory();
  const id = randomUUID();
  expect(await directory.read(id)).toBeUndefined();

  const { apiKey } = (await directory.create(id, { pendingJobs: 7 }))!;

  expect(await directory.authenticate(apiKey)).toMatchObject({
    id,
    suspended: false,
    quotas: { ...DEFAULT_QUOTAS, pendingJobs: 7 },
  });
  expect(await directory.create(id)).toBeUndefined();
});

test("a wrong key, or one tenant's key under another's name, opens nothing", async () => {
  const directory = newDirectory();
  const [one, other] = [await created(directory), await created(directory)];
  for (const key of ['', 'nl_', newApiKey(one.id), `${one.apiKey}0`, one.apiKey.replace(one.id, other.id)]) {
    expect(await directory.authenticate(key)).toBeUndefined();
  }
});

test('a change keeps what it leaves out, and null removes the webhook', async () => {
  const directory = newDirectory();
  const { id } = await created(directory);
  await directory.change(id, { quotas: { openPolls: 3 }, alertWebhook: 'https://example.com/hook' });
  await directory.change(id, { quotas: { pendingJobs: 4 }, suspended: true });
  expect(await directory.read(id)).toMatchObject({
    quotas: { ...DEFAULT_QUOTAS, openPolls: 3, pendingJobs: 4 },
    suspended: true,
    alertWebhook: 'https://example.com/hook',
  });

  await directory.change(id, { alertWebhook: null });
  expect(await directory.read(id)).not.toHaveProperty('alertWebhook');
  expect(await directory.change(randomUUID(), { suspended: true })).toBeUndefined();
});

test('a revoked key dies at once here and soon on another replica, and no key is in the history', async () => {
  const [directory, replica] = [newDirectory(), newDirectory()];
  const { id, apiKey, tenant } = await created(directory);
  expect(await replica.authenticate(apiKey)).toBeDefined();
  const added = (await directory.addKey(id))!;

  expect(await directory.revokeKey(id, tenant.keys[0]!.id)).toBe(true);

  expect(await directory.authenticate(apiKey)).toBeUndefined();
  expect(await directory.authenticate(added.apiKey)).toBeDefined();
  await until('the replica refuses the key', async () => !(await replica.authenticate(apiKey)));
  expect(await directory.revokeKey(id, tenant.keys[0]!.id)).toBe(false);

  const history = await sharedClient().workflow.getHandle(tenantWorkflowId(id)).fetchHistory();
  const stored = JSON.stringify(history, function (name, value) {
    return name === 'data' ? Buffer.from(value, 'base64').toString() : value;
  });
  expect(stored).toContain(added.id);
  expect(stored).not.toContain(apiKey);
  expect(stored).not.toContain(added.apiKey);
});

test('keys and history are bounded, and state survives a new history', async () => {
  const directory = newDirectory();
  const { id, apiKey } = await created(directory);
  const handle = sharedClient().workflow.getHandle(tenantWorkflowId(id));
  const first = await handle.describe();
  for (let count = 1; count < MAX_KEYS; count++) await directory.addKey(id);
  await expect(directory.addKey(id)).rejects.toThrow(TooManyKeysError);

  for (let pendingJobs = 1; pendingJobs <= 35; pendingJobs++)
    await directory.change(id, { quotas: { pendingJobs } });

  expect((await handle.describe()).runId).not.toBe(first.runId);
  expect(await directory.authenticate(apiKey)).toMatchObject({
    quotas: { pendingJobs: 35 },
    keys: { length: MAX_KEYS },
  });
});

test('calls at one moment share one Describe', async () => {
  const { apiKey } = await created(newDirectory());
  const describes = spyOnDescribes();
  const directory = newDirectory();

  const tenants = await Promise.all(Array.from({ length: 100 }, () => directory.authenticate(apiKey)));

  expect(tenants).not.toContain(undefined);
  expect(describes).toHaveBeenCalledTimes(1);
});

test('made-up keys stop reaching Temporal, and lock no real tenant out', async () => {
  const { apiKey } = await created(newDirectory());
  const directory = newDirectory();
  const describes = spyOnDescribes();
  const tryMadeUpKeys = () =>
    Promise.all(Array.from({ length: 50 }, () => directory.authenticate(newApiKey(randomUUID()))));

  await until('a round of them costs no Describe', async () => {
    describes.mockClear();
    await tryMadeUpKeys();
    return describes.mock.calls.length === 0;
  });

  await until(
    'the real key is accepted among them',
    async () => (await Promise.all([tryMadeUpKeys(), directory.authenticate(apiKey)]))[1],
  );
});

test('tenants are created, read and listed with no worker; with no Temporal there is no answer, until it is back', async () => {
  const stack = await Stack.start();
  await stack.platform.kill();
  const directory = new TenantDirectory(stack.client);
  const { apiKey } = await created(directory, 'one');
  await created(directory, 'two');
  expect(await directory.authenticate(apiKey)).toMatchObject({ id: 'one' });
  await until('two pages list them all', async () => {
    const first = await directory.list(2);
    const second = await directory.list(2, first.nextPageToken);
    return (
      [...first.tenants, ...second.tenants]
        .map(({ id }) => id)
        .sort()
        .join() === 'default,one,two'
    );
  });

  stack.temporal.freeze();
  await expect(new TenantDirectory(stack.client).authenticate(apiKey)).rejects.toThrow();
  await stack.temporal.kill();
  await expect(new TenantDirectory(stack.client).authenticate(apiKey)).rejects.toThrow();

  await stack.temporal.start();
  await until('the key works again', () => new TenantDirectory(stack.client).authenticate(apiKey));
});
