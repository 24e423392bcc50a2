import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { writeDataFile } from '../../cli/data-dir';
import { cliWith } from '../support/cli';
import { sharedStack } from '../support/shared';
import { newTenant } from '../support/tenant';
import { until } from '../support/until';

const YEARLY = { cron: '0 2 1 7 *', timezone: 'Asia/Tokyo', handler: 'ok' };
const HOSTILE = 'boom\u001b]0;title\u0007\u009b2J\r\u202e';
const CONTROLS = /[^\P{Cc}\n]|\u202e/u;
const handlers = {
  ok: async (run: any) => ({ got: run.payload }),
  fail: async () => Promise.reject(new Error(HOSTILE)),
};

async function setUp() {
  const tenant = await newTenant();
  return { tenant, cli: cliWith({ NEVERLOST_URL: sharedStack().apiUrl, NEVERLOST_API_KEY: tenant.key }) };
}

test('a schedule is created, listed in its zone, paused, run, resumed and deleted', async () => {
  const { tenant, cli } = await setUp();
  await tenant.worker(handlers);
  const create = ['schedules', 'create', 'a', '--cron', YEARLY.cron, '-z', 'asia/tokyo', '--handler', 'ok'];
  const created = await cli.run([...create, '--description', HOSTILE]);
  expect(created.stdout).toContain('boom\\u001b]0;title');
  expect(created.stdout).not.toMatch(CONTROLS);
  expect((await cli.run(create)).code).toBe(5);
  await until('it is listed', async () => (await tenant.get('/v1/schedules')).body.items.length);
  expect((await cli.run('schedules')).stdout).toMatch(/^ID +STATUS.*\na +ACTIVE .*-07-01 02:00:00 JST/);

  expect(await cli.json('schedules pause a')).toMatchObject({ status: 'PAUSED', description: HOSTILE });
  const run = await cli.json('schedules run a --payload {"n":1} --follow');
  expect(run).toMatchObject({ state: 'SUCCEEDED', result: { got: { n: 1 } } });
  expect((await cli.run(`runs get ${run.id}`)).stdout).toMatch(/Scheduled .* JST/);
  expect((await cli.run('schedules resume a')).stdout).toContain('02:00:00 JST');
  expect((await cli.run('schedules delete a')).code).toBe(0);
  expect(await cli.run('schedules get a')).toMatchObject({ code: 3, stdout: '' });
});

test('a failed job exits 7, shows its error as text, raises an alert and can be retried', async () => {
  const { tenant, cli } = await setUp();
  await tenant.worker(handlers);
  const { code, stdout } = await cli.run('jobs put bad --handler fail --max-attempts 1 --follow');
  expect([code, stdout]).toEqual([7, expect.stringMatching(/FAILED[^]*boom/)]);
  expect(stdout).not.toMatch(CONTROLS);
  expect(await cli.json(`runs retry ${tenant.id}~job~bad`)).toMatchObject({ trigger: 'RETRY' });
  await until('it has alerted', async () => (await tenant.get('/v1/alerts')).body.items.length, 90_000);
  expect((await cli.run('alerts --type run.failed')).stdout).toMatch(/run\.failed +bad/);
});

test('a list that is cut says so, and follow prints endings that pending jobs would hide', async () => {
  const { tenant, cli } = await setUp();
  await tenant.worker(handlers);
  for (const id of ['a', 'b', 'c']) await tenant.put(`/v1/jobs/${id}`, { delay: '1d', handler: 'ok' });
  await until('they are listed', async () => (await tenant.get('/v1/jobs')).body.items.length === 3);
  const cut = await cli.run('jobs --limit 2 --json');
  expect([JSON.parse(cut.stdout).length, cut.stderr]).toEqual([2, expect.stringContaining('--all')]);

  const { child, output, ended } = cli.start('runs --follow --limit 1 --json');
  await until('it has begun', () => output.stdout);
  await tenant.put('/v1/jobs/now', { delay: '0s', handler: 'ok' });
  expect((await cli.run('jobs cancel a')).stdout).toBe('Cancelled a.\n');
  const endings = () =>
    output.stdout
      .split('\n')
      .slice(0, -1)
      .map((line) => JSON.parse(line))
      .filter((run) => run.endedAt)
      .map((run) => `${run.jobId} ${run.state}`)
      .sort();
  await until('both endings are printed', () => endings().length >= 2);
  expect(endings()).toEqual(['a CANCELED', 'now SUCCEEDED']);

  child.stdout.destroy();
  await tenant.post('/v1/jobs/b/cancel');
  expect(await ended).toMatchObject({ code: 0, stderr: '' });
});

test('a backfill is followed to its end, and an audit accounts for live fires', async () => {
  const { tenant, cli } = await setUp();
  await tenant.worker(handlers);
  await tenant.put('/v1/schedules/a', YEARLY);
  await tenant.put('/v1/schedules/brief', { every: '1s', maxRuns: 2, overlap: 'ALLOW', handler: 'ok' });
  const backfill = await cli.json(
    'backfill a --from 2020-01-01T00:00:00Z --to 2023-01-01T00:00:00Z --follow',
  );
  expect(backfill).toMatchObject({ status: 'COMPLETED', succeeded: 3 });
  expect((await cli.run('backfill list a')).stdout).toMatch(/COMPLETED .* JST +3\/3/);
  expect(await cli.run('backfill a --from 2020-01-01')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('--from'),
  });

  await until('it has ended', async () => (await tenant.get('/v1/schedules/brief')).body.status === 'ENDED');
  const { stdout } = await until('the audit passes', async () => {
    const audit = await cli.run('audit brief --from 1h');
    return /Fires +[1-9]/.test(audit.stdout) && audit.code === 0 && audit;
  });
  expect(stdout).toContain('Every fire is accounted for.');
});

test('the admin makes a tenant, whose key works until it is revoked', async () => {
  const { apiUrl, adminKey } = sharedStack();
  const admin = cliWith({ NEVERLOST_URL: apiUrl, NEVERLOST_ADMIN_KEY: adminKey });
  const id = `cli-${Date.now()}`;
  const { stdout: key } = await admin.run(`tenants create ${id} --quota pendingJobs=5`);
  const own = cliWith({ NEVERLOST_URL: apiUrl, NEVERLOST_API_KEY: key });
  expect((await own.run('tenants whoami')).stdout).toMatch(/pendingJobs +0 +5\n/);
  expect((await own.run('tenants list')).code).toBe(4);

  const { keys } = await admin.json(`tenants get ${id}`);
  await admin.json(`tenants add-key ${id}`);
  await admin.json(`tenants revoke-key ${id} ${keys[0].id}`);
  await until('the key is refused', async () => (await own.run('tenants whoami')).code === 4);
});

test('the local key is found, and is never sent to another port', async () => {
  const { tenant } = await setUp();
  const dataDir = mkdtempSync(join(tmpdir(), 'neverlost-cli-'));
  writeDataFile(dataDir, 'apiUrl', sharedStack().apiUrl);
  writeDataFile(dataDir, 'apiKey', tenant.key);
  const cli = cliWith({ NEVERLOST_DATA_DIR: dataDir });
  let calls = 0;
  const other = createServer((_request, response) => response.end(String(++calls)));
  await once(other.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(other.address() as AddressInfo).port}`;
  try {
    expect(await cli.json('tenants whoami')).toMatchObject({ id: tenant.id });
    expect(await cli.run(`schedules --url ${url}`)).toMatchObject({
      code: 4,
      stderr: expect.stringContaining('NEVERLOST_API_KEY'),
    });
    expect(calls).toBe(0);
    const withKey = await cliWith({ NEVERLOST_API_KEY: 'key' }).run(`schedules --url ${url}`);
    expect(withKey).toMatchObject({ code: 6, stderr: expect.stringContaining('NEVERLOST_URL') });
  } finally {
    other.close();
    rmSync(dataDir, { recursive: true });
  }
});

test('preview needs no platform, and a mistake exits 2 with what to do', async () => {
  const cli = cliWith({});
  const gap = [
    'preview',
    '30 2 * * *',
    '-z',
    'America/New_York',
    '--after',
    '2026-03-08T00:00:00Z',
    '-n',
    '1',
  ];
  expect((await cli.run(gap)).stdout).toContain('Sun 2026-03-08 03:00:00 EDT  2026-03-08T07:00:00.000Z');
  expect(await cli.run('preview 0 2 a b c')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('in quotes'),
  });
  expect(await cli.run('schedules lst')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('use list, get'),
  });
  expect(await cli.run('runs list --help')).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('Examples:'),
  });
});
