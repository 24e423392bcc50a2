import { mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { reservePorts } from '../support/ports';
import { Program, ROOT } from '../support/program';
import { tenantWithKey } from '../support/tenant';
import { until } from '../support/until';

const readme = readFileSync(join(ROOT, 'README.md'), 'utf8');
const blocks = [...readme.matchAll(/```sh\n(.*?)```/gs)].map(([, commands]) => commands);

test("the README's commands work as written, and what they made outlives a kill -9", async () => {
  // A folder that looks like a built clone, and has no data.
  const cwd = mkdtempSync(join(tmpdir(), 'neverlost-readme-'));
  for (const name of readdirSync(ROOT).filter((name) => !/^(\.|schedules\.yaml)/.test(name))) {
    symlinkSync(join(ROOT, name), join(cwd, name));
  }
  const ports = await reservePorts();
  const [api, gateway, ui] = [ports.take(), ports.take(), ports.take()];
  const env = {
    ...{ NEVERLOST_API_PORT: api, NEVERLOST_GATEWAY_PORT: gateway, NEVERLOST_UI_PORT: ui },
    ...{ NEVERLOST_TEMPORAL_PORT: ports.take(), npm_config_prefix: join(cwd, '.global') },
    PATH: `${join(cwd, '.global/bin')}:${process.env.PATH}`,
  };
  const shell = (commands: string) =>
    new Program('readme', ['bash', '-ec', commands.replace(':8080/', `:${api}/`)], env, { cwd });
  const succeeds = async (commands: string) => {
    const program = shell(commands);
    expect([await program.exited, program.output]).toEqual([0, expect.any(String)]);
    return program.output;
  };
  const killGroup = (program: Program) => (process.kill(-program.pid, 'SIGKILL'), program.exited);
  const [setUp, startWorker, firstJob, fromCrontab, ...untried] = blocks;
  const [start] = setUp.split('\n');
  expect(untried).toEqual([]);

  let platform = shell(start);
  await platform.prints('neverlost is ready');
  const worker = shell(startWorker);
  await succeeds(firstJob);
  const key = readFileSync(join(cwd, '.neverlost/api.key'), 'utf8').trim();
  const tenant = tenantWithKey({ apiUrl: `http://127.0.0.1:${api}`, gatewayAddress: '' }, 'default', key);
  const job = async () => (await tenant.get('/v1/jobs/expire-cart-8812')).body;
  const ticks = async (from: string) =>
    (await tenant.get(`/v1/runs?scheduleId=tick&state=SUCCEEDED&from=${from}`)).body.items;
  await until('the job has run', async () => (await job()).state === 'SUCCEEDED');
  const [tick] = await until('the schedule has fired twice', async () => {
    const runs = await ticks('2000-01-01T00:00:00Z');
    return runs.length >= 2 && runs;
  });
  const shown = await (await fetch(`http://127.0.0.1:${ui}/api/v1/namespaces/default/workflows`)).text();
  expect(shown).toContain(tick.id);
  expect(await succeeds(fromCrontab)).toMatch(/Europe\/Berlin/);

  await killGroup(platform);
  platform = shell(start);
  await platform.prints('neverlost is ready');
  expect(await job()).toMatchObject({ state: 'SUCCEEDED', result: { expired: 8812 } });
  expect((await tenant.get('/v1/schedules')).body.items).toHaveLength(5);
  const restartedAt = new Date().toISOString();
  // A hand-off that the kill cut short is found by the heartbeat timeout, of a minute.
  await until('the schedule fires again', async () => (await ticks(restartedAt)).length > 0, 100_000);

  await Promise.all([killGroup(worker), platform.end()]);
  ports.release();
  rmSync(cwd, { recursive: true, force: true, maxRetries: 10 });
}, 240_000);
