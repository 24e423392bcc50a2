import { once } from 'node:events';
import { createClient, type Handlers, NonRetryableError, type RunningWorker, startWorker } from '../../sdk';
import type { WorkerOptions } from '../../sdk';
import { reservePorts } from '../support/ports';
import { Program } from '../support/program';
import { sharedStack } from '../support/shared';
import { newTenant } from '../support/tenant';
import { startTlsFront } from '../support/tls-front';
import { until } from '../support/until';

const workers: RunningWorker[] = [];
afterEach(() => Promise.all(workers.splice(0).map((worker) => worker.stop())));

async function setUp() {
  const { apiUrl: url, gatewayAddress: gateway } = sharedStack();
  const { key: apiKey } = await newTenant();
  const client = createClient({ url, apiKey });
  const lines: string[] = [];
  const log = { info: (line: string) => lines.push(line), warn: (line: string) => lines.push(line) };
  return {
    client,
    apiKey,
    lines,
    async start(handlers: Handlers, options: Partial<WorkerOptions> = {}) {
      const worker = await startWorker({ handlers, gateway, url, apiKey, log, graceMs: 0, ...options });
      workers.push(worker);
      return worker;
    },
    give: (handler: string, job: object = {}) => client.jobs.put(handler, { delay: '0s', handler, ...job }),
    ended: (id: string) =>
      until(`${id} has ended`, () => client.jobs.get(id).then((run) => run.endedAt && run)),
  };
}

it('retries a throw, and logs it without the payload or the key', async () => {
  const { start, give, ended, lines, apiKey } = await setUp();
  class CardDeclined extends NonRetryableError {}
  await start({
    charge({ attempt }) {
      throw attempt === 1 ? new TypeError('first\nline') : new CardDeclined('declined');
    },
  });
  await give('charge', { payload: { card: 'secret-card' }, retry: { initialBackoff: '1ms' } });
  expect((await ended('charge')).attempts.map(({ error }) => error)).toEqual([
    { type: 'TypeError', message: 'first\nline', stack: expect.stringContaining('sdk-worker.test.ts') },
    { type: 'CardDeclined', message: 'declined', stack: expect.any(String) },
  ]);
  expect(lines).toContainEqual(expect.stringMatching(/charge failed attempt 1 of .*: "first\\nline"$/));
  expect(lines.join()).not.toMatch(new RegExp(`secret-card|${apiKey}`));
});

it('tells a handler called "default" from one that is missing', async () => {
  const { start, give, ended } = await setUp();
  await start({ default: () => 'mine' });
  await Promise.all([give('default'), give('constructor', { retry: { maxAttempts: 1 } })]);
  expect((await ended('default')).result).toBe('mine');
  expect((await ended('constructor')).attempts[0]?.error?.type).toBe('HandlerNotFound');
});

it.each([
  ['cannot be JSON', () => ({ total: 1n }), 'is not JSON'],
  ['is larger than a message may be', () => 'x'.repeat(20_000_000), 'the limit is 65536'],
])('lets a run succeed whose result %s', async (_what, handler, note) => {
  const { start, give, ended } = await setUp();
  await start({ handler });
  await give('handler');
  expect(await ended('handler')).toMatchObject({ state: 'SUCCEEDED', note: expect.stringContaining(note) });
});

it('aborts the signal of an attempt that has timed out', async () => {
  const { start, give, ended } = await setUp();
  let isAborted = false;
  await start({ slow: (_run, { signal }) => once(signal, 'abort').then(() => (isAborted = true)) });
  await give('slow', { timeout: '3s', heartbeatTimeout: '3s', retry: { maxAttempts: 1 } });
  await until('the signal aborts', () => isAborted);
  expect((await ended('slow')).state).toBe('FAILED');
});

it("counts a handler's own error after a cancel as the cancel", async () => {
  const { client, start, give, ended } = await setUp();
  const worker = await start({
    async query(_run, { signal }) {
      await once(signal, 'abort');
      throw new Error('connection closed');
    },
  });
  await give('query', { heartbeatTimeout: '6s' });
  await until('it runs', () => worker.runningCount);
  await client.jobs.cancel('query');
  expect((await ended('query')).state).toBe('CANCELED');
});

it('hands back a handler that returns early when cut off, and one that ignores its signal', async () => {
  const { start, give, ended } = await setUp();
  const leaving = await start({
    early: (_run, { signal }) => once(signal, 'abort').then(() => 'half done'),
    deaf: () => new Promise(() => undefined),
  });
  const job = { heartbeatTimeout: 'off', retry: { maxAttempts: 1 } };
  await Promise.all([give('early', job), give('deaf', job)]);
  await until('both run', () => leaving.runningCount === 2);
  await leaving.stop();
  expect(leaving.runningCount).toBe(1);

  await start({ early: () => 'done', deaf: () => 'done' });
  for (const id of ['early', 'deaf']) {
    expect(await ended(id)).toMatchObject({ result: 'done', attempts: [{ number: 1, deliveries: 2 }] });
  }
});

it('exits after SIGTERM though a handler would keep the process alive', async () => {
  const { give, apiKey } = await setUp();
  const script = `require('neverlost/sdk').runWorker({ graceMs: 0, handlers: {
    deaf: () => new Promise(() => setInterval(() => console.log('working'), 100)) } })`;
  const env = { NEVERLOST_GATEWAY: sharedStack().gatewayAddress, NEVERLOST_API_KEY: apiKey };
  const program = new Program('worker', [process.execPath, '-e', script], env);
  await give('deaf');
  await program.prints('working');
  expect(await program.end('SIGTERM')).toBe(0);
  expect(program.output).not.toContain('workflows');
  expect(program.output).toContain('ignored their abort signal');
});

it('runs no more at once than its concurrency', async () => {
  const { client, start, give, ended } = await setUp();
  let most = 0;
  const worker: RunningWorker = await start(
    {
      async work() {
        most = Math.max(most, worker.runningCount);
        await until('all are given', () => isAllGiven);
      },
    },
    { concurrency: 2 },
  );
  let isAllGiven = false;
  await client.jobs.putMany(['a', 'b', 'c', 'd'].map((id) => ({ id, delay: '0s', handler: 'work' })));
  await give('work');
  await until('the rest wait', async () => (await client.queues.page()).items[0]!.backlog >= 2);
  isAllGiven = true;
  await Promise.all(['a', 'b', 'c', 'd', 'work'].map(ended));
  expect(most).toBe(2);
});

it('warns when it polls an unused queue while runs wait on another', async () => {
  const { client, start, give, lines } = await setUp();
  await give('report', { queue: 'reports' });
  await until('the queue is listed', async () => (await client.queues.page()).items.length === 2);
  await start({ report: () => undefined }, { queue: 'report' });
  await until('it warns', () => lines.join().includes('set its queue (NEVERLOST_QUEUE) to "reports"'));
  expect(lines[0]).toContain('polling queue "report"');
});

it('stops, and says why, once its key is revoked', async () => {
  const { client, start } = await setUp();
  const worker = await start({ any() {} });
  workers.pop();
  const { tenants } = createClient({ url: client.url, apiKey: sharedStack().adminKey }).admin;
  const { id, keys } = await tenants.get((await client.tenant.get()).id);
  await tenants.revokeKey(id, keys[0]!.id);
  await expect(worker.ended).rejects.toThrow(/revoked.*NEVERLOST_API_KEY/);
});

it('connects over TLS with a private certificate, and says so when it is not trusted', async () => {
  const { start, give, ended } = await setUp();
  const front = await startTlsFront(sharedStack().gatewayAddress);
  const handlers = { secure: () => 'done' };
  await expect(start(handlers, { gateway: front.url })).rejects.toThrow('NEVERLOST_TLS_CA');
  const worker = await start(handlers, {
    gateway: front.url,
    tls: { ca: front.cert, serverName: 'gateway.test' },
  });
  await give('secure');
  expect((await ended('secure')).result).toBe('done');
  await worker.stop();
  front.close();
});

it("says what to check when nothing listens at the gateway's address, or the API does", async () => {
  const { start } = await setUp();
  const ports = await reservePorts();
  for (const gateway of [`127.0.0.1:${ports.take()}`, sharedStack().apiUrl]) {
    await expect(start({ any() {} }, { gateway })).rejects.toThrow(/did not answer.*NEVERLOST_GATEWAY/);
  }
  ports.release();
});
