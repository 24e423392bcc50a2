import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { WithStartWorkflowOperation } from '@temporalio/client';
import { temporal } from '@temporalio/proto';
import type { TestWorkflowEnvironment } from '@temporalio/testing';
import { Worker } from '@temporalio/worker';
import { createActivities } from '../../activities';
import { readSettings } from '../../cli/settings';
import { digestOf } from '../../domain/digest';
import { jobRunId, scheduleWorkflowId } from '../../domain/ids';
import { jobBodySchema, jobInput } from '../../domain/run/job';
import { scheduleBodySchema } from '../../domain/schedule-definition';
import { Herds } from '../../gateway/herds';
import { startGateway } from '../../gateway/server';
import { createLog } from '../../temporal-config/log';
import { ATTRIBUTES, PLATFORM_QUEUE, WORKFLOW_TYPES } from '../../temporal-config/names';
import { TenantDirectory } from '../../tenants/directory';
import { WORKFLOW_BUNDLE_PATH } from '../../workers/platform-worker';
import { sinksWith } from '../../workers/sinks';
import { runOptions } from '../../workflows/messages/run';
import { commandSchedule } from '../../workflows/messages/schedule';
import { reservePorts } from '../support/ports';
import { startTenantWorker } from '../support/tenant-worker';
import { startTimeSkipping } from '../support/time-skipping/environment';

const TENANT = 'acme';
const HOUR_MS = 3_600_000;
const DAY_MS = 24 * HOUR_MS;

let env: TestWorkflowEnvironment;
const stops: Array<() => unknown> = [];
/** What the tenant's handler was given, and when by the server's clock. */
const received: Array<{ name: string; scheduledAt: string; startedAt: number }> = [];

async function addSearchAttributes() {
  const types = temporal.api.enums.v1.IndexedValueType;
  const searchAttributes = Object.fromEntries(
    Object.values(ATTRIBUTES).map(({ name, type }) => [name, types[`INDEXED_VALUE_TYPE_${type}`]]),
  );
  await env.connection.operatorService.addSearchAttributes({ namespace: 'default', searchAttributes });
}

beforeAll(async () => {
  const dir = mkdtempSync(join(tmpdir(), 'neverlost-'));
  stops.push(() => rmSync(dir, { recursive: true }));
  env = await startTimeSkipping(dir);
  stops.push(() => env.teardown());
  await addSearchAttributes();

  const { client } = env;
  const log = createLog('error');
  const tenants = new TenantDirectory(client);
  const platform = await Worker.create({
    connection: env.nativeConnection,
    sinks: sinksWith(log, () => undefined),
    taskQueue: PLATFORM_QUEUE,
    workflowBundle: { codePath: WORKFLOW_BUNDLE_PATH },
    activities: createActivities({ ...readSettings({}), client, tenants, log, secret: 'secret' }),
  });
  const running = platform.run();
  stops.push(() => (platform.shutdown(), running));

  const ports = await reservePorts();
  const [host, port] = ['127.0.0.1', ports.take()];
  const gateway = await startGateway({
    client,
    tenants,
    log,
    host,
    port,
    secret: 'secret',
    replicas: 1,
    herds: new Herds(),
  });
  stops.push(ports.release, gateway.stop);

  const { apiKey } = (await tenants.create(TENANT))!;
  const worker = await startTenantWorker(
    { address: `${host}:${port}`, apiKey },
    {
      async work({ scheduleId, jobId, scheduledAt }) {
        received.push({ name: scheduleId ?? jobId, scheduledAt, startedAt: await env.currentTimeMs() });
      },
    },
  );
  stops.push(worker.stop);
}, 300_000);

afterAll(async () => {
  for (const stop of stops.reverse()) await stop();
});

async function skipTo(at: number) {
  await env.sleep(at - (await env.currentTimeMs()));
}

function expectOnTime(name: string, instants: string[]) {
  const runs = received.filter((run) => run.name === name);
  expect(runs.map(({ scheduledAt }) => scheduledAt)).toEqual(instants);
  for (const { scheduledAt, startedAt } of runs) {
    expect(startedAt).toBeGreaterThanOrEqual(Date.parse(scheduledAt));
    expect(startedAt).toBeLessThan(Date.parse(scheduledAt) + HOUR_MS / 2);
  }
}

test('a job sleeps for 30 days and then runs once', async () => {
  const body = jobBodySchema.parse({ delay: '30d', handler: 'work' });
  const now = await env.currentTimeMs();
  const input = jobInput(TENANT, 'renewal', body, now);
  const job = await env.client.workflow.start(WORKFLOW_TYPES.run, {
    ...runOptions(input),
    workflowId: jobRunId(TENANT, 'renewal'),
    args: [input],
    startDelay: input.enqueueAt - now,
  });

  await skipTo(now + 30 * DAY_MS - HOUR_MS);
  expectOnTime('renewal', []);
  // Awaiting the result would let time run on freely, to where this server ends the tenant's workflow.
  await skipTo(now + 30 * DAY_MS + HOUR_MS);
  const completed = (await job.fetchHistory()).events!.at(-1)!.workflowExecutionCompletedEventAttributes;
  const result = JSON.parse(Buffer.from(completed!.result!.payloads![0]!.data!).toString());
  expect(result).toMatchObject({ state: 'SUCCEEDED' });
  expectOnTime('renewal', [new Date(now + 30 * DAY_MS).toISOString()]);
});

function sundayOf(year: number, month: number, nth: number): number {
  const firstAt = Date.UTC(year, month - 1, 1);
  return firstAt + (((7 - new Date(firstAt).getUTCDay()) % 7) + 7 * (nth - 1)) * DAY_MS;
}

test('daily New York schedules fire once a day through both clock changes', async () => {
  const year = new Date(await env.currentTimeMs()).getUTCFullYear() + 1;
  // The UTC hours of the fires from Friday to Tuesday.
  const changes = [
    { sundayAt: sundayOf(year, 3, 2), early: [6.5, 6.5, 6.5, 5.5, 5.5], late: [7.5, 7.5, 7, 6.5, 6.5] },
    { sundayAt: sundayOf(year, 11, 1), early: [5.5, 5.5, 5.5, 6.5, 6.5], late: [6.5, 6.5, 7.5, 7.5, 7.5] },
  ];
  const crons = { early: '30 1 * * *', late: '30 2 * * *' };
  const names = ['early', 'late'] as const;
  const handleOf = (name: string) => env.client.workflow.getHandle(scheduleWorkflowId(TENANT, name));
  const expected = { early: [] as string[], late: [] as string[] };

  for (const name of names) {
    const definition = scheduleBodySchema.parse({
      cron: crons[name],
      timezone: 'America/New_York',
      handler: 'work',
    });
    const startWorkflowOperation = new WithStartWorkflowOperation(WORKFLOW_TYPES.schedule, {
      workflowIdConflictPolicy: 'FAIL',
      workflowId: scheduleWorkflowId(TENANT, name),
      taskQueue: PLATFORM_QUEUE,
      args: [{ tenantId: TENANT, scheduleId: name }],
    });
    await env.client.workflow.executeUpdateWithStart(commandSchedule, {
      startWorkflowOperation,
      args: [{ type: 'put', definition, digest: digestOf(definition), paused: true }],
    });
  }

  // The schedules are paused through the months between, which would only repeat one day.
  for (const { sundayAt, ...hours } of changes) {
    const fridayAt = sundayAt - 2 * DAY_MS;
    await skipTo(fridayAt);
    for (const name of names)
      await handleOf(name).executeUpdate(commandSchedule, { args: [{ type: 'resume' }] });
    await skipTo(fridayAt + 5 * DAY_MS);
    for (const name of names) {
      await handleOf(name).executeUpdate(commandSchedule, { args: [{ type: 'pause' }] });
      expected[name].push(
        ...hours[name].map((hour, day) => new Date(fridayAt + day * DAY_MS + hour * HOUR_MS).toISOString()),
      );
      expectOnTime(name, expected[name]);
    }
  }

  for (const name of names) {
    const [started] = (await handleOf(name).fetchHistory()).events!;
    expect(started!.workflowExecutionStartedEventAttributes!.continuedExecutionRunId).not.toBe('');
  }
});
