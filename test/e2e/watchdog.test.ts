import { Webhook } from 'standardwebhooks';
import { TZ_VERSION } from '../../domain/calendar/zone';
import { conditionWorkflowId, jobRunId, scheduleWorkflowId, WATCHDOG_WORKFLOW_ID } from '../../domain/ids';
import { jobBodySchema, jobInput } from '../../domain/run/job';
import { ATTRIBUTES, PLATFORM_QUEUE, WORKFLOW_TYPES } from '../../temporal-config/names';
import { attributePairs } from '../../workflows/messages/attributes';
import { alertStart, conditionRepeated } from '../../workflows/messages/alert';
import { runOptions } from '../../workflows/messages/run';
import { type ScheduleInput, scheduleState, wakeSchedule } from '../../workflows/messages/schedule';
import { TZ_MEMO } from '../../workflows/messages/watchdog';
import { alertsOf, untilAlerts } from '../support/alerts';
import { Stack } from '../support/stack';
import { admin, newTenant, type TestTenant } from '../support/tenant';
import { until } from '../support/until';
import { startReceiver } from '../support/webhook';

const yearly = { cron: '0 0 1 7 *', timezone: 'UTC', handler: 'work' };

let stack: Stack;
beforeAll(async () => {
  const env = {
    NEVERLOST_UNCLAIMED_AFTER: '3s',
    NEVERLOST_OVERDUE_AFTER: '2s',
    NEVERLOST_WEBHOOK_ALLOW: '127.0.0.1/32',
  };
  stack = await Stack.start({ env });
});

function scheduleOf(tenant: TestTenant, id: string) {
  return stack.client.workflow.getHandle(scheduleWorkflowId(tenant.id, id));
}

async function wakesOf(tenant: TestTenant, id: string) {
  const { events } = await scheduleOf(tenant, id).fetchHistory();
  return events!.filter(
    (event) => event.workflowExecutionSignaledEventAttributes?.signalName === wakeSchedule.name,
  ).length;
}

/** A queue with no worker is alerted only after all that was wrong before it has had both its looks. */
async function untilWatchdogHasLooked() {
  const canary = await newTenant(stack);
  await canary.put('/v1/jobs/canary', { delay: '0s', handler: 'work' });
  await untilAlerts(canary, 'run.unclaimed');
}

describe('with the platform up', () => {
  test.concurrent('a job whose start timer never fires is woken, and runs', async () => {
    const tenant = await newTenant(stack);
    const { deliveries } = await tenant.worker({ work: () => 'done' });
    const input = jobInput(
      tenant.id,
      'asleep',
      jobBodySchema.parse({ delay: '10s', handler: 'work' }),
      Date.now(),
    );
    const workflowId = jobRunId(tenant.id, 'asleep');
    await stack.client.workflow.start(WORKFLOW_TYPES.run, {
      ...runOptions(input),
      workflowId,
      args: [input],
      startDelay: '1d',
    });
    await until(
      'it has run',
      async () => (await tenant.get('/v1/jobs/asleep')).body.state === 'SUCCEEDED',
      90_000,
    );
    expect(deliveries).toHaveLength(1);
  });

  test.concurrent(
    'a queue with no worker alerts once, unless suspended, behind any backlog, and again after a relapse',
    async () => {
      const tenant = await newTenant(stack);
      const suspend = (suspended: boolean) =>
        admin(stack).patch(`/v1/admin/tenants/${tenant.id}`, { suspended });
      // Suspended until the backlog fills the first page of the watchdog's walk.
      await suspend(true);
      await tenant.put('/v1/jobs/lone', { delay: '0s', handler: 'send', queue: 'mail' });
      const jobs = Array.from({ length: 205 }, (_, i) => ({
        id: `j${i}`,
        delay: '0s',
        handler: 'work',
        queue: 'bulk',
      }));
      expect((await tenant.post('/v1/jobs', { jobs })).status).toBe(200);
      await untilWatchdogHasLooked();
      expect(await alertsOf(tenant)).toEqual([]);
      await suspend(false);
      await untilAlerts(tenant, 'run.unclaimed', 2);
      await untilWatchdogHasLooked();
      const alerts = await alertsOf(tenant);
      expect(alerts.map(({ queue }) => queue).sort()).toEqual(['bulk', 'mail']);
      expect(alerts).toContainEqual(
        expect.objectContaining({
          jobId: 'lone',
          message: expect.stringContaining('on queue mail, with handler send'),
        }),
      );

      let leave = () => {};
      const left = new Promise<void>((resolve) => (leave = resolve));
      const condition = stack.client.workflow.getHandle(
        conditionWorkflowId(tenant.id, 'run.unclaimed', 'mail'),
      );
      const send = ({ jobId }: any) =>
        jobId === 'flaky' ? left.then(() => Promise.reject(new Error('No'))) : 'sent';
      const worker = await tenant.worker({ send }, { queue: 'mail' });
      await until('the condition has ended', async () => (await condition.describe()).closeTime);

      const retry = { initialBackoff: '3s', maxAttempts: 10, multiplier: 1 };
      await tenant.put('/v1/jobs/flaky', { delay: '0s', handler: 'send', queue: 'mail', retry });
      await until('the worker has it', () => worker.deliveries.some(({ jobId }) => jobId === 'flaky'));
      leave();
      await worker.stop();
      expect(await untilAlerts(tenant, 'run.unclaimed', 3)).toContainEqual(
        expect.objectContaining({ jobId: 'flaky' }),
      );
    },
  );

  test.concurrent(
    'a backlog behind a busy worker, and a run held behind another, raise nothing',
    async () => {
      const busy = await newTenant(stack);
      const worker = await busy.worker(
        { work: () => new Promise(() => {}) },
        { maxConcurrentActivityTaskExecutions: 1 },
      );
      await busy.put('/v1/schedules/s', { ...yearly, overlap: 'QUEUE', heartbeatTimeout: '10m' });
      await busy.post('/v1/schedules/s/runs');
      await until('the worker is busy', () => worker.deliveries.length > 0);
      expect((await busy.post('/v1/schedules/s/runs')).status).toBe(201);
      const jobs = Array.from({ length: 60 }, (_, i) => ({ id: `j${i}`, delay: '1s', handler: 'work' }));
      await busy.post('/v1/jobs', { jobs });

      await untilWatchdogHasLooked();
      await untilWatchdogHasLooked();
      expect(await alertsOf(busy)).toEqual([]);
    },
  );

  test.concurrent(
    'a terminated schedule alerts, is restored and loses no fire; a deleted one stays gone',
    async () => {
      const tenant = await newTenant(stack);
      const worker = await tenant.worker({ work: () => 'done' });
      await tenant.put('/v1/schedules/gone', yearly);
      await tenant.delete('/v1/schedules/gone');
      const misfire = { policy: 'RUN_ALL' };
      const saved = await tenant.put('/v1/schedules/s', {
        heartbeatTimeout: '10s',
        every: '1s',
        handler: 'work',
        payload: { n: 1 },
        misfire,
      });
      await until('it has fired', () => worker.deliveries.length > 1);
      await scheduleOf(tenant, 's').terminate();

      expect(await untilAlerts(tenant, 'schedule.overdue')).toMatchObject([
        { scheduleId: 's', message: expect.stringContaining('restored') },
      ]);
      const alertedAt = Date.now();
      await until('it fires again', () =>
        worker.deliveries.some((run) => Date.parse(run.scheduledAt) > alertedAt + 2000),
      );
      const { body, headers } = await tenant.get('/v1/schedules/s');
      expect([body.payload, headers.get('etag')]).toEqual([{ n: 1 }, saved.headers.get('etag')]);
      await tenant.delete('/v1/schedules/s');

      const fires = worker.deliveries.map(({ scheduledAt }) => Date.parse(scheduledAt));
      expect(fires).toEqual(fires.map((_, i) => fires[0]! + i * 1000));
      expect((await tenant.get('/v1/schedules/gone')).status).toBe(404);
    },
  );

  /** Puts in a schedule's place a workflow that has the same memo, and a deadline long past. */
  async function makeOverdue(tenant: TestTenant, change: (input: ScheduleInput) => object) {
    await tenant.put('/v1/schedules/s', yearly);
    const handle = scheduleOf(tenant, 's');
    const [state, { memo }] = await Promise.all([handle.query(scheduleState), handle.describe()]);
    const input = { tenantId: tenant.id, scheduleId: 's', state };
    await stack.client.workflow.start(WORKFLOW_TYPES.schedule, {
      workflowId: handle.workflowId,
      workflowIdConflictPolicy: 'TERMINATE_EXISTING',
      taskQueue: PLATFORM_QUEUE,
      args: [input],
      memo,
      typedSearchAttributes: attributePairs({ tenant: tenant.id, scheduleId: 's', dueAt: new Date(1e12) }),
      ...change(input),
    });
  }

  test.concurrent('a schedule whose workflow task keeps failing alerts once', async () => {
    const tenant = await newTenant(stack);
    await makeOverdue(tenant, () => ({ args: [null] }));
    await untilAlerts(tenant, 'schedule.overdue');
    await untilWatchdogHasLooked();
    expect(await alertsOf(tenant)).toMatchObject([{ type: 'schedule.overdue', scheduleId: 's' }]);
    expect((await scheduleOf(tenant, 's').describe()).raw.pendingWorkflowTask?.attempt).toBeGreaterThan(1);

    await scheduleOf(tenant, 's').terminate();
    const messages = (await untilAlerts(tenant, 'schedule.overdue', 2)).map(({ message }) => message);
    expect(messages).toContainEqual(expect.stringContaining('cannot be restored'));
  });

  test.concurrent('a schedule whose task no worker takes alerts, and terminating it repairs it', async () => {
    const tenant = await newTenant(stack);
    await makeOverdue(tenant, (input) => ({
      taskQueue: 'nobody',
      args: [{ ...input, state: { ...input.state, overdueAt: 1e12 } }],
    }));
    await untilAlerts(tenant, 'schedule.overdue');

    await scheduleOf(tenant, 's').terminate();
    await until('it has a deadline ahead', async () => {
      const { typedSearchAttributes } = await scheduleOf(tenant, 's').describe();
      return Number(typedSearchAttributes.get(ATTRIBUTES.dueAt)) > Date.now();
    });
    expect((await tenant.post('/v1/schedules/s/pause')).body.status).toBe('PAUSED');
  });

  test.concurrent(
    'a schedule that sleeps past its deadline is woken, and alerts if that does not help',
    async () => {
      const tenant = await newTenant(stack);
      await makeOverdue(tenant, () => ({}));
      await untilAlerts(tenant, 'schedule.overdue');
      await until('it has been woken', () => wakesOf(tenant, 's'));
      await tenant.delete('/v1/schedules/s');
    },
  );

  test.concurrent(
    'a condition ends when it has been quiet, with one alert however often it repeated',
    async () => {
      const tenant = await newTenant(stack);
      const alert = {
        id: 'a',
        type: 'run.failed',
        tenantId: tenant.id,
        raisedAt: new Date().toISOString(),
        message: '',
      } as const;
      const handle = await stack.client.workflow.signalWithStart(WORKFLOW_TYPES.condition, {
        ...alertStart(alert),
        workflowId: conditionWorkflowId(tenant.id, alert.type, 'work'),
        args: [{ alert, quietMs: 1000 }],
        signal: conditionRepeated,
      });
      await handle.result();
      expect(await untilAlerts(tenant, 'run.failed')).toEqual([alert]);
    },
  );
});

test('a new tz database wakes the active schedules, and a terminated watchdog comes back knowing it', async () => {
  const tenant = await newTenant(stack);
  const ids = Array.from({ length: 8 }, (_, i) => `s${i}`);
  for (const id of ids) await tenant.put(`/v1/schedules/${id}`, yearly);
  await tenant.put('/v1/schedules/paused', { ...yearly, paused: true });
  await until(
    'all are listed',
    async () => (await tenant.get('/v1/schedules?status=ACTIVE')).body.items.length === 8,
  );
  const wakes = () => Promise.all([...ids, 'paused'].map((id) => wakesOf(tenant, id)));

  const watchdog = await stack.client.workflow.start(WORKFLOW_TYPES.watchdog, {
    workflowId: WATCHDOG_WORKFLOW_ID,
    workflowIdConflictPolicy: 'TERMINATE_EXISTING',
    taskQueue: PLATFORM_QUEUE,
    args: [{ zones: { version: '2020a' } }],
  });
  await until('the waking is done', async () => (await watchdog.describe()).memo?.[TZ_MEMO] === TZ_VERSION);
  expect(await wakes()).toEqual([...ids.map(() => 1), 0]);

  await watchdog.terminate();
  await untilWatchdogHasLooked();
  expect(await wakes()).toEqual([...ids.map(() => 1), 0]);
});

test('after an outage a refused alert is still delivered, and missed fires alert once, with nothing overdue', async () => {
  const [tenant, receiver] = await Promise.all([
    newTenant(stack),
    startReceiver((response) => response.writeHead(503).end()),
  ]);
  const { webhookSecret } = (await tenant.patch('/v1/tenant', { alertWebhook: receiver.url })).body;
  await tenant.put('/v1/jobs/late', { runAt: '2020-01-01T00:00:00Z', expiresAfter: '1s', handler: 'work' });
  const [refused] = await until('the refusal shows', async () => {
    const alerts = await alertsOf(tenant);
    return alerts[0]?.webhook && alerts;
  });
  expect(refused?.webhook).toEqual({ state: 'RETRYING', error: 'The webhook answered 503' });

  const sleeper = await newTenant(stack);
  const endAt = Date.now() + 6000;
  const span = { startAt: new Date(endAt - 2000).toISOString(), endAt: new Date(endAt).toISOString() };
  await sleeper.put('/v1/schedules/s', {
    every: '1s',
    ...span,
    handler: 'work',
    overlap: 'ALLOW',
    misfire: { window: '1s' },
  });

  await stack.killAll();
  receiver.received.length = 0;
  receiver.answer = (response) => response.end();
  await until('its last fire is too old to run', () => Date.now() > endAt + 1000);
  await stack.startAll();

  const { body, headers } = await until('the alert is delivered', () => receiver.received[0], 60_000);
  expect(headers['webhook-id']).toBe(refused?.id);
  expect(new Webhook(webhookSecret).verify(body, headers)).toMatchObject({
    type: 'run.missed',
    jobId: 'late',
  });

  await untilAlerts(sleeper, 'run.missed');
  await untilWatchdogHasLooked();
  // A fire that came before the outage waits for a worker.
  const raised = (await alertsOf(sleeper)).filter(({ type }) => type !== 'run.unclaimed');
  expect(raised).toMatchObject([{ type: 'run.missed', scheduleId: 's' }]);
});
