import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { cliWith } from '../support/cli';
import { sharedStack } from '../support/shared';
import { newTenant } from '../support/tenant';
import { until } from '../support/until';

const YEARLY = { cron: '0 2 1 7 *', timezone: 'America/New_York', handler: 'settle' };
const fileOf = (set: string | undefined, ...schedules: object[]) => JSON.stringify({ set, schedules });
const yearly = (id: string, fields = {}) => ({ id, ...YEARLY, ...fields });

async function setUp(options?: Parameters<typeof newTenant>[1]) {
  const tenant = await newTenant(sharedStack(), options);
  const at = (url: string) => cliWith({ NEVERLOST_URL: url, NEVERLOST_API_KEY: tenant.key });
  const read = (id: string) => tenant.get(`/v1/schedules/${id}`);
  return { tenant, cli: at(sharedStack().apiUrl), at, read };
}

/** Passes calls on to the product. `around` sees each write, and says whether its answer gets back. */
async function withProxy(
  around: (send: () => Promise<void>, path: string) => Promise<boolean>,
  use: (url: string) => Promise<void>,
) {
  const server = createServer(async (request, response) => {
    const { method, url = '', headers } = request;
    const body = await buffer(request);
    let answer!: Response;
    const send = async () => {
      const passed = Object.entries(headers).filter(([name]) =>
        /^(authorization|content-type|if-match)$/.test(name),
      );
      const init = {
        method,
        headers: passed as [string, string][],
        body: body.length > 0 ? body : undefined,
      };
      answer = await fetch(sharedStack().apiUrl + url, init);
    };
    const isAnswered = method === 'GET' ? await send().then(() => true) : await around(send, url);
    if (!isAnswered) return void response.destroy();
    response.writeHead(answer.status, { 'content-type': answer.headers.get('content-type') ?? '' });
    response.end(await answer.text());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  try {
    await use(`http://127.0.0.1:${(server.address() as AddressInfo).port}`);
  } finally {
    server.close().closeAllConnections();
  }
}

test('a dry run writes nothing; an apply sends only what changed, and keeps a pause made by hand', async () => {
  const { tenant, cli, at, read } = await setUp();
  const first = fileOf('billing', yearly('a'), yearly('b'));
  const dry = await cli.run('apply -f - --dry-run --exit-code', first);
  expect(dry).toMatchObject({
    code: 7,
    stdout: expect.stringMatching(/\+ a .*\n +next: .*-07-01 02:00:00 EDT/),
  });
  expect((await read('a')).status).toBe(404);
  expect(await cli.json('apply -f -', first)).toMatchObject({ created: 2 });

  await tenant.post('/v1/schedules/a/pause', { note: 'by hand' });
  const second = fileOf('billing', yearly('a', { queue: 'slow' }), yearly('b'));
  const written: string[] = [];
  await withProxy(
    (send, path) => send().then(() => written.push(path) > 0),
    async (url) => {
      expect((await at(url).run('apply -f -', second)).stdout).toContain('queue: "default" → "slow"');
      expect(await at(url).json('apply -f -', second)).toMatchObject({ unchanged: 2, changes: [] });
    },
  );
  expect(written).toEqual(['/v1/schedules/a']);
  expect((await read('a')).body).toMatchObject({
    queue: 'slow',
    status: 'PAUSED',
    pause: { note: 'by hand' },
  });
});

test('one bad schedule keeps the whole file from being written', async () => {
  const { cli, read } = await setUp();
  const file = `- ${JSON.stringify(yearly('good'))}\n- ${JSON.stringify(yearly('bad', { timezone: 'EST' }))}\n`;
  expect(await cli.run('apply -f -', file)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('stdin:2: timezone'),
  });
  expect((await read('good')).status).toBe(404);
});

test('prune deletes only from its own set, and a set takes from another only when told to', async () => {
  const { tenant, cli, read } = await setUp();
  await tenant.put('/v1/schedules/by-hand', YEARLY);
  await cli.json('apply -f -', fileOf('other', yearly('theirs')));
  await cli.json('apply -f -', fileOf('mine', yearly('kept'), yearly('gone')));

  expect((await cli.run('apply -f - --prune', fileOf(undefined, yearly('kept')))).code).toBe(2);
  expect((await cli.run('apply -f -', fileOf('mine', yearly('kept')))).stderr).toContain(
    'not in the file: gone',
  );
  expect(await cli.json('apply -f - --prune', fileOf('mine', yearly('kept')))).toMatchObject({ deleted: 1 });
  const statuses = await Promise.all(
    ['by-hand', 'theirs', 'kept', 'gone'].map(async (id) => (await read(id)).status),
  );
  expect(statuses).toEqual([200, 200, 200, 404]);

  expect((await cli.run('apply -f -', fileOf('mine', yearly('theirs')))).code).toBe(5);
  expect(await cli.json('apply -f - --adopt', fileOf('mine', yearly('theirs')))).toMatchObject({
    updated: 1,
  });
});

test('an edit made meanwhile is not overwritten, and a lost answer is not taken for one', async () => {
  const { tenant, cli, at, read } = await setUp();
  await cli.json('apply -f -', fileOf('s', yearly('raced'), yearly('lost'), yearly('old')));
  let losses = 0;
  await withProxy(
    async (send, path) => {
      if (path.endsWith('raced')) await tenant.put(path, { ...YEARLY, queue: 'theirs' });
      await send();
      return !path.endsWith('lost') || losses++ > 0;
    },
    async (url) => {
      const file = fileOf('s', yearly('raced', { queue: 'mine' }), yearly('lost', { queue: 'mine' }));
      const { code, stdout, stderr } = await at(url).run('apply -f - --prune', file);
      expect([code, stdout]).toEqual([5, expect.stringContaining('1 updated, 0 deleted')]);
      expect(stderr).toContain('raced: was changed by someone else');
    },
  );
  expect((await read('raced')).body.queue).toBe('theirs');
  expect((await read('lost')).body.queue).toBe('mine');
  expect((await read('old')).status).toBe(200);
});

test('an apply that was killed is finished by the next, even if nobody reads its output', async () => {
  const { cli, at } = await setUp();
  const file = fileOf('many', ...Array.from({ length: 20 }, (_, n) => yearly(`s${n}`)));
  let writes = 0;
  let saves = 0;
  await withProxy(
    (send) => (++writes <= 3 ? send().then(() => ++saves > 0) : new Promise(() => undefined)),
    async (url) => {
      const { child, ended } = at(url).start('apply -f -', file);
      await until('some are saved', () => saves === 3);
      child.kill('SIGKILL');
      await ended;
    },
  );
  const { child, ended } = cli.start('apply -f -', file);
  child.stdout.destroy();
  expect(await ended).toMatchObject({ code: 0, stderr: '' });
  expect(await cli.json('apply -f -', file)).toMatchObject({ unchanged: 20 });
});

test('past a quota, apply says which schedule was refused and what to do', async () => {
  const { cli } = await setUp({ quotas: { activeSchedules: 1 } });
  const { code, stdout, stderr } = await cli.run('apply -f -', fileOf('s', yearly('a'), yearly('b')));
  expect([code, stdout]).toEqual([5, expect.stringContaining('1 created')]);
  expect(stderr).toMatch(/\n {2}[ab]: .*\n.*raise a quota/);
});

test('applying an export changes nothing, and gives another tenant the same schedules', async () => {
  const { tenant, cli } = await setUp();
  await tenant.put('/v1/schedules/large', {
    ...YEARLY,
    payload: { text: 'no\u009b'.repeat(2000) },
    paused: true,
  });
  const interval = { id: 'interval', every: '30 days', handler: 'h', misfire: { policy: 'run_all' } };
  await cli.json('apply -f -', fileOf('s', interval));
  await until('both are listed', async () => (await tenant.get('/v1/schedules')).body.items.length === 2);

  const { stdout } = await cli.run('export');
  expect(stdout).not.toContain('\u009b');
  expect(await cli.json('apply -f -', stdout)).toMatchObject({ unchanged: 2, changes: [] });
  const ofSet = await cli.run('export --set s --json');
  expect(await cli.json('apply -f - --prune', ofSet.stdout)).toMatchObject({ unchanged: 1, changes: [] });

  const other = await setUp();
  await other.cli.json('apply -f -', stdout);
  expect((await other.cli.run('export interval large')).stdout).toBe(stdout);
});

test('imports print a file that apply takes, with their notes apart', async () => {
  const { cli } = await setUp();
  const crontab = await cli.run(
    'import crontab - --timezone europe/paris',
    '@reboot x\r\n0 2 1 7 * backup.sh\r\n',
  );
  expect(crontab).toMatchObject({ code: 7, stderr: expect.stringContaining('stdin:1: not imported') });
  expect(await cli.json('apply -f -', crontab.stdout)).toMatchObject({ created: 1 });

  const cronJobs = await cli.run([
    'import',
    'kubernetes',
    join(__dirname, '../unit/import/sample-cronjobs.yaml'),
  ]);
  expect((await cli.json('apply -f - --dry-run', cronJobs.stdout)).created).toBeGreaterThan(0);
  expect(await cli.run('import crontab - --timezone UTC --set s', '')).toMatchObject({ code: 2, stdout: '' });
});
