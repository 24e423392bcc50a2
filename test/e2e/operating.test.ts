import { alertRules, dashboardQueries } from '../support/deployment-files';
import { caller } from '../support/http';
import { scrape } from '../support/metrics';
import type { Part } from '../support/part';
import { type Env, neverlost } from '../support/program';
import { rawGateway } from '../support/raw-gateway';
import { Stack } from '../support/stack';
import { newTenant, type TestTenant } from '../support/tenant';
import { until } from '../support/until';

const PAYLOAD = 'payload-7f3a';
const RESULT = 'result-91bc';

let stack: Stack;
let tenant: TestTenant;
const urlOf = (part: Part) => stack.statusUrls.get(part)!;
const metricsOf = (part: Part) => scrape(urlOf(part), stack.adminKey);

async function command(args: string[], env: Env = {}) {
  const program = neverlost(args, { ...stack.env, ...env });
  return { code: await program.exited, output: program.output };
}

beforeAll(async () => {
  stack = await Stack.create({
    separateRoles: true,
    env: { TEMPORAL_NAMESPACE: 'scheduling', NEVERLOST_LOG_LEVEL: 'trace' },
  });
  await stack.temporal.start();
});

describe('before any role has started', () => {
  test('doctor sends the operator to setup, which is safe to repeat', async () => {
    expect(await command(['doctor'])).toEqual({
      code: 7,
      output: expect.stringMatching(/FAIL +namespace.*\n.*neverlost setup/),
    });
    for (let time = 1; time <= 2; time++) {
      expect(await command(['setup'])).toEqual({ code: 0, output: expect.stringContaining('kept for 30d') });
    }
  });

  test('doctor finds that no worker polls, and a retention other than the one asked for', async () => {
    const { code, output } = await command(['doctor'], { NEVERLOST_RETENTION: '90d' });
    expect(output).toMatch(/ok +search attributes/);
    expect(output).toMatch(/FAIL +retention.*30d.*90d/);
    expect(output).toMatch(/FAIL +pollers.*\n.*--role worker/);
    expect(code).toBe(7);
  });
});

describe('with each role in a process of its own', () => {
  beforeAll(async () => {
    await stack.startAll();
    tenant = await newTenant(stack);
    await tenant.worker({
      succeed: () => RESULT,
      fail: () => Promise.reject(new Error(`Cannot use ${PAYLOAD}`)),
    });
    const jobs = {
      due: { delay: '1s', handler: 'succeed' },
      failing: { delay: '0s', handler: 'fail', retry: { maxAttempts: 2, initialBackoff: '10ms' } },
      past: { runAt: '2020-01-01T00:00:00Z', handler: 'succeed' },
    };
    for (const [id, job] of Object.entries(jobs))
      await tenant.put(`/v1/jobs/${id}`, { ...job, payload: PAYLOAD });
    await tenant.put('/v1/jobs/refused', { payload: PAYLOAD });
    await tenant.put('/v1/schedules/yearly', {
      cron: '@yearly',
      timezone: 'UTC',
      handler: 'succeed',
      payload: PAYLOAD,
    });
    for (const id of Object.keys(jobs)) {
      await until(`job ${id} ends`, async () => (await tenant.get(`/v1/jobs/${id}`)).body.endedAt);
    }
  });

  test('each is healthy and ready, and shows its metrics to the admin alone', async () => {
    for (const url of stack.statusUrls.values()) {
      expect((await caller(url).get('/healthz')).status).toBe(200);
      await until('it is ready', async () => (await caller(url).get('/readyz')).status === 200);
      expect((await caller(url).get('/metrics')).status).toBe(401);
      expect((await caller(url, tenant.key).get('/metrics')).status).toBe(403);
    }
    expect((await caller(urlOf(stack.worker), tenant.key).get('/v1/jobs')).status).toBe(404);
  });

  test('the metrics count what happened, and time neither a retry nor a job given a past instant', async () => {
    const [api, gateway, worker] = await Promise.all([stack.api, stack.gateway, stack.worker].map(metricsOf));
    expect(gateway!.value('neverlost_dispatch_lag_seconds_count')).toBe(2);
    expect(gateway!.value('neverlost_gateway_calls_total', 'RespondActivityTaskFailed', '"OK"')).toBe(2);
    expect(worker!.value('neverlost_runs_ended_total', 'SUCCEEDED', 'JOB')).toBe(2);
    expect(worker!.value('neverlost_runs_ended_total', 'FAILED', 'JOB')).toBe(1);
    expect(api!.value('neverlost_api_requests_total', 'status="201"')).toBe(5);
    expect(api!.value('neverlost_api_latency_seconds_count', 'kind="write"')).toBe(6);
    for (const { text } of [api!, gateway!, worker!])
      expect(text).not.toMatch(new RegExp(`${tenant.id}|yearly`));
  });

  test('a run that no worker takes shows as backlog', async () => {
    await tenant.put('/v1/jobs/stranded', { delay: '0s', handler: 'succeed', queue: 'nobody' });
    await until(
      'it is counted',
      async () => (await metricsOf(stack.worker)).value('neverlost_due_runs') === 1,
    );
  });

  test('every metric that the alert rules and the dashboard name is exported', async () => {
    const queries = [...alertRules().map(({ expr }) => expr), ...dashboardQueries()];
    const named = new Set(queries.join(' ').match(/\b(neverlost|process)_\w+/g));
    const scrapes = await Promise.all([...stack.statusUrls.keys()].map(metricsOf));
    expect(named.size).toBeGreaterThan(10);
    expect([...named].filter((name) => !scrapes.some(({ names }) => names.has(name)))).toEqual([]);
  });

  test('logs name the tenant and the run, and at their fullest hold no payload, result or key', () => {
    const entries = stack
      .logs()
      .split('\n')
      .filter((line) => line.startsWith('{'))
      .map((line) => JSON.parse(line));
    const ids = { tenantId: tenant.id, runId: `${tenant.id}~job~failing` };
    expect(entries).toContainEqual(expect.objectContaining({ ...ids, msg: 'Delivered a run' }));
    expect(entries).toContainEqual(expect.objectContaining({ ...ids, level: 'info', state: 'FAILED' }));
    const hidden = [PAYLOAD, RESULT, tenant.key, stack.adminKey, stack.secret];
    expect(
      stack
        .logs()
        .split('\n')
        .filter((line) => hidden.some((text) => line.includes(text))),
    ).toEqual([]);
  });

  test('one poll parks many runs, and Node warns of no leak in the log', async () => {
    const jobs = Array.from({ length: 20 }, (_, n) => ({
      id: `parked-${n}`,
      delay: '11s',
      handler: 'succeed',
      queue: 'parking',
    }));
    await tenant.post('/v1/jobs', { jobs });
    const worker = rawGateway(stack.gatewayAddress, tenant.key);
    const { run } = await worker.take('parking').finally(worker.close);
    expect(run.jobId).toMatch(/^parked-/);
    expect(stack.logs().match(/.*MaxListeners.*/g)).toBeNull();
  });

  test('doctor passes them, and finds a process with another secret or one that is down', async () => {
    const urls = [...stack.statusUrls.values()];
    expect(await command(['doctor', ...urls])).toEqual({
      code: 0,
      output: expect.not.stringContaining('FAIL'),
    });

    const stray = stack.addPart('stray', ['gateway'], {
      NEVERLOST_GATEWAY_PORT: stack.ports.take(),
      NEVERLOST_SECRET: 'another secret',
    });
    await stray.start();
    const { code, output } = await command([
      'doctor',
      ...urls,
      urlOf(stray),
      `127.0.0.1:${stack.ports.take()}`,
    ]);
    await stray.kill();
    stack.statusUrls.delete(stray);
    expect(output).toMatch(/FAIL +secret.*\n.*same NEVERLOST_SECRET/);
    expect(output).toMatch(/FAIL +process.*does not answer/);
    expect(code).toBe(7);
  });

  test('with the store away each is healthy but not ready, and no backlog is reported as zero', async () => {
    await (stack.cluster?.postgres.part ?? stack.temporal).kill();
    for (const [part, url] of stack.statusUrls) {
      expect((await caller(url).get('/readyz')).status).toBe(503);
      expect((await caller(url).get('/healthz')).status).toBe(200);
      expect((await metricsOf(part)).text).toMatch(/^neverlost_ready 0$/m);
    }
    await until(
      'the backlog is unknown',
      async () => !(await metricsOf(stack.worker)).names.has('neverlost_due_runs'),
    );
  });
});
