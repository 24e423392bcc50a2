import { NativeConnection, Worker } from '@temporalio/worker';
import { Webhook } from 'standardwebhooks';
import { alertWorkflowId, jobRunId } from '../../domain/ids';
import { jobBodySchema, jobInput } from '../../domain/run/job';
import { WORKFLOW_TYPES } from '../../temporal-config/names';
import { WORKFLOW_BUNDLE_PATH } from '../../workers/platform-worker';
import { runOptions } from '../../workflows/messages/run';
import { alertsOf, untilAlerts } from '../support/alerts';
import { sharedClient, sharedStack } from '../support/shared';
import { admin, newTenant, type TestTenant } from '../support/tenant';
import { until } from '../support/until';
import { startReceiver } from '../support/webhook';

// An overloaded server can lose a hand-off, which only the heartbeat timeout finds.
const once = { retry: { maxAttempts: 1 }, heartbeatTimeout: '10s' };

function fail(): never {
  throw new Error('The disk is full');
}

function untilRuns(tenant: TestTenant, state: string, count: number) {
  const enough = async () =>
    (await tenant.get(`/v1/runs?state=${state}&limit=1000`)).body.items.length >= count;
  return until(`${count} runs are ${state}`, enough, 60_000);
}

/** Each handler's job expires unclaimed, which is one alert for each. */
async function missJobs(tenant: TestTenant, count: number) {
  const expired = { runAt: '2020-01-01T00:00:00Z', expiresAfter: '1s' };
  const jobs = Array.from({ length: count }, (_, i) => ({
    id: `job-${i}`,
    handler: `handler-${i}`,
    ...expired,
  }));
  expect((await tenant.post('/v1/jobs', { jobs })).status).toBe(200);
}

test.concurrent('failing jobs make one alert for each handler, signed', async () => {
  const [tenant, other, receiver] = await Promise.all([newTenant(), newTenant(), startReceiver()]);
  const { webhookSecret } = (await tenant.patch('/v1/tenant', { alertWebhook: `${receiver.url}?token=hush` }))
    .body;
  await tenant.worker({ charge: fail, refund: fail, fine: () => 'done' });
  const handlers = [...Array(20).fill('charge'), 'refund', 'fine'];
  const jobs = handlers.map((handler, i) => ({
    id: `j${i}`,
    handler,
    delay: '0s',
    payload: 'card-4242',
    ...once,
  }));
  await tenant.post('/v1/jobs', { jobs });
  await untilRuns(tenant, 'FAILED', 21);

  await until('both are delivered', async () => {
    const delivered = (await alertsOf(tenant)).filter(({ webhook }) => webhook?.state === 'DELIVERED');
    return delivered.length >= 2;
  });
  const alerts = await alertsOf(tenant);
  expect(alerts.map(({ handler }) => handler).sort()).toEqual(['charge', 'refund']);
  const { webhook, ...refund } = alerts.find(({ handler }) => handler === 'refund')!;
  expect(refund).toMatchObject({ type: 'run.failed', tenantId: tenant.id, jobId: 'j20', queue: 'default' });
  expect(refund.message).toContain('The disk is full');

  const { body, headers } = receiver.received.find(({ headers }) => headers['webhook-id'] === refund.id)!;
  expect(new Webhook(webhookSecret).verify(body, headers)).toEqual(refund);
  const othersSecret = (await other.get('/v1/tenant')).body.webhookSecret;
  expect(() => new Webhook(othersSecret).verify(body, headers)).toThrow();

  const { events } = await sharedClient()
    .workflow.getHandle(alertWorkflowId(tenant.id, refund.id))
    .fetchHistory();
  const history = JSON.stringify(events).replace(/"data":"(.*?)"/g, (_, data) => atob(data));
  expect(history).toContain('The disk is full');
  for (const secret of [webhookSecret, tenant.key, 'card-4242', 'hush'])
    expect(history).not.toContain(secret);

  expect(await alertsOf(other)).toEqual([]);
  expect((await admin().get(`/v1/admin/alerts?tenantId=${tenant.id}`)).body.items).toEqual(alerts);
});

test.concurrent('a schedule that fails every fire alerts once, and again only after a success', async () => {
  const tenant = await newTenant();
  let isBroken = true;
  await tenant.worker({ sync: () => (isBroken ? fail() : 'done') });
  await tenant.put('/v1/schedules/sync', { every: '1s', handler: 'sync', overlap: 'QUEUE', ...once });
  await untilRuns(tenant, 'FAILED', 4);
  expect(await untilAlerts(tenant, 'run.failed')).toMatchObject([{ scheduleId: 'sync' }]);

  isBroken = false;
  await untilRuns(tenant, 'SUCCEEDED', 1);
  isBroken = true;
  expect(await untilAlerts(tenant, 'run.failed', 2)).toHaveLength(2);
  await tenant.delete('/v1/schedules/sync');
});

test.concurrent('a stretch of skips alerts once, and the next stretch again', async () => {
  const tenant = await newTenant();
  await tenant.put('/v1/schedules/slow', { every: '1s', handler: 'slow' });
  await untilRuns(tenant, 'SKIPPED_OVERLAP', 4);
  const [blocker] = (await tenant.get('/v1/runs?state=QUEUED')).body.items;
  expect(await untilAlerts(tenant, 'run.skipped')).toMatchObject([
    { scheduleId: 'slow', message: expect.stringContaining(blocker.id) },
  ]);

  await tenant.post(`/v1/runs/${blocker.id}/cancel`);
  expect(await untilAlerts(tenant, 'run.skipped', 2)).toHaveLength(2);
  expect(await alertsOf(tenant, 'run.failed')).toEqual([]);
  await tenant.delete('/v1/schedules/slow');
});

test.concurrent("one tenant's hanging webhook does not hold up another's", async () => {
  const [slow, quick] = await Promise.all([newTenant(), newTenant()]);
  const held: Array<() => void> = [];
  const hanging = await startReceiver((response) => held.push(() => response.end()));
  const prompt = await startReceiver();
  await slow.patch('/v1/tenant', { alertWebhook: hanging.url });
  await quick.patch('/v1/tenant', { alertWebhook: prompt.url });

  await missJobs(slow, 12);
  await until('an alert is turned away', async () =>
    (await alertsOf(slow)).some(({ webhook }) => webhook?.error?.includes('busy')),
  );
  await missJobs(quick, 1);
  const { body } = await until('the other tenant has its alert', () => prompt.received[0]);
  expect(JSON.parse(body)).toMatchObject({ type: 'run.missed', jobId: 'job-0' });

  hanging.answer = (response) => response.end();
  for (const release of held) release();
  const posted = () => new Set(hanging.received.map(({ headers }) => headers['webhook-id']));
  await until('all twelve have been posted', () => posted().size === 12, 60_000);

  const first = (await slow.get('/v1/alerts?limit=5')).body;
  expect(first.items).toHaveLength(5);
  expect((await quick.get(`/v1/alerts?limit=5&cursor=${first.nextCursor}`)).status).toBe(400);
});

test.concurrent('a webhook at an address that is not public is refused as it is saved', async () => {
  const tenant = await newTenant();
  const alertWebhook = 'http://127.0.0.2:1/hook';
  for (const { status, body } of [
    await tenant.patch('/v1/tenant', { alertWebhook }),
    await admin().patch(`/v1/admin/tenants/${tenant.id}`, { alertWebhook }),
  ]) {
    expect(status).toBe(400);
    expect(body.detail).toMatch(/^alertWebhook: 127\.0\.0\.2 is not a public address/);
  }
  expect((await tenant.get('/v1/tenant')).body.alertWebhook).toBeNull();
});

describe('when raising is slow', () => {
  test('the run reads as ended at once, and stays open until its alert is stored', async () => {
    const tenant = await newTenant();
    let store = () => {};
    const stored = new Promise<void>((resolve) => (store = resolve));
    const connection = await NativeConnection.connect({ address: sharedStack().temporalAddress });
    const platform = await Worker.create({
      connection,
      taskQueue: tenant.id,
      workflowBundle: { codePath: WORKFLOW_BUNDLE_PATH },
      activities: { raiseForRun: () => stored },
    });
    const body = jobBodySchema.parse({ runAt: '2020-01-01T00:00:00Z', expiresAfter: '1s', handler: 'work' });
    const input = jobInput(tenant.id, 'j', body, Date.now());
    const options = { ...runOptions(input), taskQueue: tenant.id, workflowId: jobRunId(tenant.id, 'j') };
    const run = await sharedClient().workflow.start(WORKFLOW_TYPES.run, { ...options, args: [input] });

    await platform.runUntil(async () => {
      await until('it reads as missed', async () => (await tenant.get('/v1/jobs/j')).body.state === 'MISSED');
      expect((await run.describe()).status.name).toBe('RUNNING');
      store();
      expect(await run.result()).toMatchObject({ state: 'MISSED' });
    });
    await connection.close();
  });
});
