import { status } from '@grpc/grpc-js';
import type * as proto from '@temporalio/proto';
import { METHODS, SERVICE } from '../../../gateway/methods';
import { payloads, rawGateway } from '../../support/raw-gateway';
import { sharedStack } from '../../support/shared';
import { admin, newTenant } from '../../support/tenant';
import { until } from '../../support/until';

const opened = [];
function gateway(key?: string) {
  opened.push(rawGateway(sharedStack().gatewayAddress, key));
  return opened.at(-1);
}
afterAll(() => opened.forEach((each) => each.close()));

/** Every method of every Temporal service that the SDK's protos know. */
function methodsUnder(node) {
  const own = (node.methodsArray ?? []).map((method) => ({
    path: `/${node.fullName.slice(1)}/${method.name}`,
    name: method.name,
    type: method.resolve().resolvedRequestType,
  }));
  return [...own, ...(node.nestedArray ?? []).flatMap(methodsUnder)];
}
const root = require('@temporalio/proto') as typeof proto & { lookup(name: string): unknown }; // eslint-disable-line @typescript-eslint/no-require-imports
const ALL = methodsUnder(root.lookup('temporal'));
const isServed = ({ path, name }) => path.startsWith(`/${SERVICE}/`) && name in METHODS;

test("no method reads, changes or takes a tenant's run with another's key or with none", async () => {
  const [owner, other] = await Promise.all([newTenant(), newTenant()]);
  const held = (await owner.put('/v1/jobs/held', { delay: '0s', handler: 'h', heartbeatTimeout: 'off' }))
    .body;
  const { taskToken } = await gateway(owner.key).take();
  await owner.put('/v1/jobs/queued', { delay: '0s', handler: 'h' });
  const execution = { workflowId: held.id };
  const request = {
    ...{ namespace: 'default', taskToken, workflowId: held.id, execution, workflowExecution: execution },
    taskQueue: { name: `${owner.id}~default` },
  };
  const bytesFor = ({ type }) => {
    const fits = Object.entries(request).filter(
      ([field]) => type.fields[field] && !type.verify({ [field]: request[field] }),
    );
    return type.encode(Object.fromEntries(fits)).finish();
  };
  const answers = async (key?: string) => {
    const door = gateway(key);
    const codes = await Promise.all(
      ALL.map(async (method) => status[(await door.send(method.path, bytesFor(method))).code]),
    );
    expect(new Set(codes.filter((_code, index) => !isServed(ALL[index])))).toEqual(
      new Set(['UNIMPLEMENTED']),
    );
    return Object.fromEntries(
      ALL.flatMap((method, index) => (isServed(method) ? [[method.name, codes[index]]] : [])),
    );
  };

  expect(ALL.length).toBeGreaterThan(100);
  expect(await answers(other.key)).toEqual({
    GetSystemInfo: 'OK',
    DescribeNamespace: 'OK',
    ShutdownWorker: 'OK',
    PollActivityTaskQueue: 'INVALID_ARGUMENT',
    RecordActivityTaskHeartbeat: 'NOT_FOUND',
    RespondActivityTaskCompleted: 'NOT_FOUND',
    RespondActivityTaskFailed: 'NOT_FOUND',
    RespondActivityTaskCanceled: 'NOT_FOUND',
  });
  for (const key of [undefined, `${owner.key}x`, sharedStack().adminKey]) {
    expect(new Set(Object.values(await answers(key)))).toEqual(new Set(['UNAUTHENTICATED']));
  }
  expect((await gateway(other.key).poll('default', 4000)).response.taskToken).toHaveLength(0);
  expect((await owner.get('/v1/jobs/queued')).body).toMatchObject({ state: 'QUEUED', attempts: [] });
  expect((await owner.get('/v1/jobs/held')).body.state).toBe('RUNNING');
});

test('a task token with any byte changed, or stripped of its signature, is refused', async () => {
  const tenant = await newTenant();
  const door = gateway(tenant.key);
  await tenant.put('/v1/jobs/a', { delay: '0s', handler: 'h' });
  const { taskToken } = await door.take();
  const flipped = [0, 40, taskToken.length - 1].map((at) =>
    Buffer.from(taskToken).fill(taskToken[at] ^ 1, at, at + 1),
  );
  const bare = taskToken.subarray(Buffer.from(taskToken).indexOf('}\n') + 2);
  for (const forged of [...flipped, bare, Buffer.alloc(0)]) {
    expect((await door.call('RespondActivityTaskCompleted', { taskToken: forged })).code).toBe(
      status.NOT_FOUND,
    );
  }
  expect((await door.call('RespondActivityTaskCompleted', { taskToken, result: payloads('1') })).code).toBe(
    status.OK,
  );
});

test('a poll that was open when its key was revoked is given no task, and the run loses nothing', async () => {
  const tenant = await newTenant();
  const added = (await admin().post(`/v1/admin/tenants/${tenant.id}/keys`)).body;
  const open = gateway(added.apiKey).poll();
  await until('the poll is open', async () => (await tenant.get('/v1/queues')).body.items[0]?.workers.length);
  await admin().delete(`/v1/admin/tenants/${tenant.id}/keys/${added.id}`);
  await tenant.put('/v1/jobs/a', { delay: '0s', handler: 'h' });

  expect((await open).code).toBe(status.UNAUTHENTICATED);
  expect((await gateway(tenant.key).take()).run).toMatchObject({ jobId: 'a', attempt: 1 });
});

test('a suspended tenant is given no run until it is restored', async () => {
  const tenant = await newTenant();
  const door = gateway(tenant.key);
  await tenant.put('/v1/jobs/a', { delay: '0s', handler: 'h' });
  expect((await admin().patch(`/v1/admin/tenants/${tenant.id}`, { suspended: true })).status).toBe(200);
  expect((await door.poll('default', 4000)).response.taskToken).toHaveLength(0);

  const taken = door.take();
  await admin().patch(`/v1/admin/tenants/${tenant.id}`, { suspended: false });
  expect((await taken).run).toMatchObject({ jobId: 'a', attempt: 1 });
});

test('a job that expires while its tenant is suspended is missed, though a poll was open', async () => {
  const tenant = await newTenant();
  void gateway(tenant.key).poll();
  await until('the poll is open', async () => (await tenant.get('/v1/queues')).body.items[0]?.workers.length);
  await admin().patch(`/v1/admin/tenants/${tenant.id}`, { suspended: true });
  await tenant.put('/v1/jobs/a', { delay: '0s', expiresAfter: '3s', handler: 'h' });
  await until('it is missed', async () => (await tenant.get('/v1/jobs/a')).body.state === 'MISSED');
});

test("polls past a tenant's quota are refused, and another tenant's are not", async () => {
  const [tenant, other] = await Promise.all([
    newTenant(undefined, { quotas: { openPolls: 2 } }),
    newTenant(),
  ]);
  const [door, otherDoor] = [gateway(tenant.key), gateway(other.key)];
  const answers = await Promise.all([door, door, door, otherDoor].map((each) => each.poll('default', 6000)));
  expect(
    answers
      .slice(0, 3)
      .map(({ code }) => code)
      .sort(),
  ).toEqual([status.OK, status.OK, status.RESOURCE_EXHAUSTED]);
  expect(answers[3].code).toBe(status.OK);
});

test('past the dispatch rate runs wait, and none is dropped', async () => {
  const tenant = await newTenant(undefined, { quotas: { dispatchPerSecond: 2, dispatchBurst: 4 } });
  const jobs = Array.from({ length: 10 }, (_, index) => ({ id: `j${index}`, delay: '0s', handler: 'h' }));
  await tenant.post('/v1/jobs', { jobs });
  const startedAt = Date.now();
  const { deliveries } = await tenant.worker({ h: () => 1 });
  await until('every job has arrived', () => deliveries.length === 10);

  expect(new Set(deliveries.map(({ jobId }) => jobId)).size).toBe(10);
  deliveries.forEach(({ receivedAt }, index) =>
    expect(index + 1).toBeLessThanOrEqual(4 + ((receivedAt - startedAt) * 2) / 1000),
  );
});
