import { cpSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Worker } from '@temporalio/worker';
import { DAY_MS, HOUR_MS } from '../../domain/duration';
import { jobRunId, scheduleWorkflowId } from '../../domain/ids';
import { Program, ROOT } from '../support/program';
import { Stack } from '../support/stack';
import { retried, startSteadyLoad } from '../support/steady-load';
import { newTenant } from '../support/tenant';
import { until } from '../support/until';

jest.setTimeout(300_000);

/** A release whose schedules and runs begin with two more commands, if `guard` allows. */
async function buildRelease(dir: string, guard: string) {
  cpSync(join(ROOT, 'dist'), join(dir, 'dist'), { recursive: true });
  for (const name of ['node_modules', 'package.json']) symlinkSync(join(ROOT, name), join(dir, name));
  const workflowsPath = join(dir, 'dist/workflows/next.js');
  const source = `
    const { patched, sleep, upsertMemo } = require('@temporalio/workflow');
    const current = require('./index');
    const changed = (workflow) => (input) => {
      if (${guard}) {
        sleep('100 days').catch(() => undefined);
        upsertMemo({ release: 'next' });
      }
      return workflow(input);
    };
    module.exports = { ...current, run: changed(current.run), schedule: changed(current.schedule) };`;
  writeFileSync(workflowsPath, source);
  const codePath = join(dir, 'dist/workflow-bundle.js');
  // The bundler does not load inside jest.
  const bundle = `require('@temporalio/worker')
    .bundleWorkflowCode({ workflowsPath: process.argv[1] })
    .then(({ code }) => require('node:fs').writeFileSync(process.argv[2], code))`;
  expect(await new Program('bundler', [process.execPath, '-e', bundle, workflowsPath, codePath]).exited).toBe(
    0,
  );
  return { cli: join(dir, 'dist/cli/main.js'), workflowBundle: { codePath } };
}

test('an upgrade across a patched change to workflow code keeps sleeping schedules and runs in flight', async () => {
  const stack = await Stack.start({ separateRoles: true });
  const next = await buildRelease(join(stack.dataDir, 'next'), `patched('next')`);
  const careless = await buildRelease(join(stack.dataDir, 'careless'), 'true');
  const tenant = await newTenant(stack);
  const handleOf = (id: string) => stack.client.workflow.getHandle(id);
  let finish: (result: string) => void;
  const worker = await tenant.worker({
    work: () => 'done',
    hold: () => new Promise((resolve) => (finish = resolve)),
  });
  await tenant.put('/v1/schedules/asleep', { every: '30d', handler: 'work' });
  await tenant.put('/v1/jobs/held', { delay: '0s', handler: 'hold', heartbeatTimeout: 'off' });
  await until('the run is in flight', () => worker.deliveries.length > 0);
  const load = await startSteadyLoad(tenant, worker, 1);
  await load.flows();

  // The change is a real one: without its patch it cannot replay what is open.
  const history = await handleOf(scheduleWorkflowId(tenant.id, 'asleep')).fetchHistory();
  await expect(Worker.runReplayHistory(careless, history)).rejects.toMatchObject({
    name: 'DeterminismViolationError',
  });

  await stack.worker.stop();
  stack.cli = next.cli;
  await stack.worker.start();

  finish!('done');
  await until('the held run ends', async () => (await tenant.get('/v1/jobs/held')).body.result === 'done');
  const { body: manual } = await retried(() =>
    tenant.post('/v1/schedules/asleep/runs', {}, { 'Idempotency-Key': 'once' }),
  );
  await until(
    'the sleeper runs',
    async () => (await tenant.get(`/v1/runs/${manual.id}`)).body.state === 'SUCCEEDED',
  );
  const releaseOf = async (id: string) => (await handleOf(id).describe()).memo?.release;
  expect([await releaseOf(jobRunId(tenant.id, 'held')), await releaseOf(manual.id)]).toEqual([
    undefined,
    'next',
  ]);
  await load.flows();
  await load.expectNothingLost();
  await worker.stop();
  await stack.close();
});

test('after an update of the tz data, schedules that sleep towards a moved fire are corrected', async () => {
  const stack = await Stack.start({ env: { NEVERLOST_OVERDUE_AFTER: '4s' } });
  const tenant = await newTenant(stack, { id: 'zones' });
  const worker = await tenant.worker({ work: () => 'done' });
  const now = Math.ceil(Date.now() / 1000) * 1000;
  const iso = (at: number) => new Date(at).toISOString();
  async function putDaily(id: string, at: number) {
    const cron = `${iso(at).slice(11, 19).split(':').reverse().join(' ')} * * *`;
    const { body } = await tenant.put(`/v1/schedules/${id}`, {
      cron,
      timezone: 'Africa/Abidjan',
      handler: 'work',
    });
    expect(body.nextFireAt).toBe(iso(at));
  }
  const [comesAt, goesAt] = [now + 30_000, now + 100_000];
  await putDaily('sooner', comesAt + HOUR_MS);
  await putDaily('tomorrow', goesAt);
  const openRuns = async () => (await tenant.get('/v1/runs?scheduleId=tomorrow&state=SCHEDULED')).body.items;
  await until('the fire that will move is staged', async () => (await openRuns()).length > 0, 85_000);

  // A release of the database in which Abidjan is an hour ahead of UTC.
  const release = join(stack.dataDir, 'tz.js');
  const source = `const { tz } = require(${JSON.stringify(require.resolve('moment-timezone'))});
    tz.add('Africa/Abidjan|WAT|-10|0|');
    tz.dataVersion = '2099a';`;
  writeFileSync(release, source);
  stack.env.NODE_OPTIONS = `--require ${release}`;
  await stack.platform.stop();
  await stack.platform.start();

  await until('the staged fire is taken back', async () => (await openRuns()).length === 0, 60_000);
  expect((await tenant.get('/v1/schedules/tomorrow')).body.nextFireAt).toBe(iso(goesAt - HOUR_MS + DAY_MS));
  await until('the fire that came closer runs', () => worker.deliveries.length > 0, 60_000);
  expect(worker.deliveries).toMatchObject([{ scheduleId: 'sooner', scheduledAt: iso(comesAt) }]);
  await worker.stop();
  await stack.close();
});

test('the script that creates the schemas can be run again on a cluster in use', async () => {
  const stack = await Stack.start();
  const tenant = await newTenant(stack);
  await tenant.put('/v1/jobs/kept', { delay: '1d', handler: 'work' });
  await stack.cluster!.createSchemas();
  await stack.temporal.restart();
  expect((await retried(() => tenant.get('/v1/jobs/kept'))).body.state).toBe('SCHEDULED');
  await stack.close();
});
