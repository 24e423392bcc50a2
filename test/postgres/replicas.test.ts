import { ROLES } from '../../cli/roles';
import { caller } from '../support/http';
import { Stack } from '../support/stack';
import { startSteadyLoad } from '../support/steady-load';
import { newTenant } from '../support/tenant';
import { startTenantWorker } from '../support/tenant-worker';
import { until } from '../support/until';

jest.setTimeout(300_000);

let stack: Stack;
const work = () => 'done';

async function tenantUnderLoad(template = {}) {
  const tenant = await newTenant(stack);
  const worker = await tenant.worker({ work });
  const load = await startSteadyLoad(tenant, worker, 2, template);
  await load.flows();
  return load;
}

beforeAll(async () => {
  stack = await Stack.create({ replicas: 2 });
});
beforeEach(() => stack.startAll());

test('a rolling restart under load loses nothing, doubles no fire and fails no retried call', async () => {
  const load = await tenantUnderLoad({ heartbeatTimeout: '10s' });
  for (const part of ROLES.flatMap((role) => stack.replicas[role])) {
    await part.stop();
    await part.start();
    await load.flows();
  }
  await load.expectNothingLost();
});

test('killing one replica of each role, and then PostgreSQL, loses nothing', async () => {
  const load = await tenantUnderLoad({ heartbeatTimeout: '10s' });
  await Promise.all(ROLES.map((role) => stack.replicas[role][0]!.kill()));
  await load.flows();
  await stack.cluster!.postgres.part.restart();
  await load.flows();
  await load.expectNothingLost();
});

test('dispatch goes on with every API down, to a worker that connects only then', async () => {
  const tenant = await newTenant(stack);
  await tenant.put('/v1/schedules/tick', { every: '1s', handler: 'work' });
  await tenant.put('/v1/jobs/later', { delay: '3s', handler: 'work' });
  await Promise.all(stack.replicas.api.map((part) => part.kill()));
  const downAt = Date.now();
  await expect(tenant.get('/v1/tenant')).rejects.toThrow();

  const { deliveries } = await tenant.worker({ work });
  await until('the job runs', () => deliveries.some(({ jobId }) => jobId === 'later'));
  await until(
    'three later fires run',
    () => deliveries.filter((run) => run.scheduleId && Date.parse(run.scheduledAt) > downAt).length >= 3,
  );
  await stack.startAll();
  await tenant.delete('/v1/schedules/tick');
});

test('a race through two APIs admits at most twice the room that was left, and then nothing', async () => {
  const [quota, held] = [10, 6];
  const tenant = await newTenant(stack, { quotas: { pendingJobs: quota } });
  const apis = stack.replicas.api.map((part) => caller(stack.statusUrls.get(part)!, tenant.key));
  const put = async (n: number) =>
    (await apis[n % 2]!.put(`/v1/jobs/job-${n}`, { delay: '1d', handler: 'work' })).status;
  const allCount = (jobs: number) =>
    until(
      `both APIs count ${jobs}`,
      async () => {
        const answers = await Promise.all(apis.map((api) => api.get('/v1/tenant')));
        return answers.every(({ body }) => body.usage.pendingJobs === jobs);
      },
      90_000,
    );
  for (let n = 0; n < held; n++) expect(await put(n)).toBe(201);
  await allCount(held);

  const statuses = await Promise.all(Array.from({ length: 40 }, (_, n) => put(held + n)));
  const admitted = statuses.filter((status) => status === 201).length;
  expect(statuses.filter((status) => status !== 201 && status !== 429)).toEqual([]);
  expect(admitted).toBeGreaterThanOrEqual(quota - held);
  expect(admitted).toBeLessThanOrEqual(2 * (quota - held));
  await allCount(held + admitted);
  expect([await put(100), await put(101)]).toEqual([429, 429]);
});

test("two gateways together keep to a tenant's dispatch rate", async () => {
  const quotas = { dispatchPerSecond: 4, dispatchBurst: 10 };
  const tenant = await newTenant(stack, { quotas });
  const jobs = Array.from({ length: 50 }, (_, n) => ({ id: `job-${n}`, delay: '0s', handler: 'work' }));
  await tenant.post('/v1/jobs', { jobs });
  const startedAt = Date.now();
  const workers = await Promise.all(
    stack.gatewayAddresses.map((address) => startTenantWorker({ address, apiKey: tenant.key }, { work })),
  );
  const deliveries = () => workers.flatMap((worker) => worker.deliveries);
  await until('all have run', () => deliveries().length === jobs.length, 90_000);

  // A slow machine only makes deliveries later, so it cannot break this bound.
  const seconds = deliveries()
    .map(({ receivedAt }) => (receivedAt - startedAt) / 1000)
    .sort((a, b) => a - b);
  const allowedBy = (second: number) => quotas.dispatchBurst + quotas.dispatchPerSecond * second;
  expect(seconds.filter((second, index) => index + 1 > allowedBy(second))).toEqual([]);
  for (const worker of workers) expect(worker.deliveries.length).toBeGreaterThan(0);
});
