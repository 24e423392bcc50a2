import { inspect } from 'node:util';
import { ApiError, ConnectionError, isApiError, NeverlostClient, SetupError } from '../../../sdk/client';

type Reply = (init: RequestInit) => Response | Promise<Response>;

const ok =
  (body: unknown = {}) =>
  () =>
    Response.json(body);
const dropped: Reply = () => Promise.reject(new TypeError('fetch failed'));
const silent: Reply = ({ signal }) =>
  new Promise((_, reject) => (signal!.onabort = () => reject(signal!.reason)));

function problem(status: number, code: string, headers = {}): Reply {
  const body = JSON.stringify({ status, code, detail: `about ${code}` });
  return () =>
    new Response(body, { status, headers: { 'content-type': 'application/problem+json', ...headers } });
}

/** A client whose calls get these replies in turn, and then the last one again. */
function scripted(replies: Reply[], options = {}) {
  const calls: { url: string; headers: Headers; at: number }[] = [];
  const fetch = async (url: any, init: any) => {
    calls.push({ url, headers: init.headers, at: Date.now() });
    return replies[Math.min(calls.length, replies.length) - 1]!(init);
  };
  return {
    calls,
    client: new NeverlostClient({ url: 'http://api.test', apiKey: 'hush', fetch, ...options }),
  };
}

async function outcomeOf(call: Promise<unknown>): Promise<any> {
  const outcome = call.catch((error) => error);
  await jest.runAllTimersAsync();
  return outcome;
}

describe('retries', () => {
  beforeEach(() => jest.useFakeTimers({ now: 0, doNotFake: ['nextTick', 'queueMicrotask'] }));
  afterEach(() => jest.useRealTimers());

  it.each([
    ['seconds', '7'],
    ['a date', new Date(7000).toUTCString()],
  ])('waits for a Retry-After in %s', async (_form, header) => {
    const { client, calls } = scripted([
      problem(429, 'rate_limited', { 'retry-after': header }),
      ok({ id: 'a' }),
    ]);
    expect(await outcomeOf(client.runs.get('a'))).toEqual({ id: 'a' });
    expect(calls[1]!.at).toBeGreaterThanOrEqual(7000);
  });

  it.each([
    ['an outage', problem(503, 'unavailable'), 5, ApiError],
    ['no answer', dropped, 5, ConnectionError],
    ["a proxy's page", () => new Response('<h1>', { status: 502 }), 5, ConnectionError],
    ['a page that is not the API', () => new Response('<h1>'), 1, ConnectionError],
    ['a full quota', problem(429, 'quota_exceeded'), 1, ApiError],
    ['a bad request', problem(400, 'invalid_request'), 1, ApiError],
    ['a wait of an hour', problem(503, 'unavailable', { 'retry-after': '3600' }), 1, ApiError],
  ])('meets %s with the right number of tries', async (_what, reply, tries, type) => {
    const { client, calls } = scripted([reply]);
    expect(await outcomeOf(client.runs.get('a'))).toBeInstanceOf(type);
    expect(calls).toHaveLength(tries);
  });

  it.each<[string, (client: NeverlostClient) => Promise<unknown>]>([
    ['run now', (client) => client.schedules.runNow('a')],
    ['retry', (client) => client.runs.retry('a')],
    ['backfill', (client) => client.backfills.create('a', { from: 'x', to: 'y' })],
  ])(
    'keeps one idempotency key through the tries of a %s, and has a new one for the next',
    async (_what, call) => {
      const { client, calls } = scripted([dropped, ok()]);
      await outcomeOf(call(client));
      await outcomeOf(call(client));
      const [first, again, next] = calls.map(({ headers }) => headers.get('idempotency-key'));
      expect(again).toBe(first);
      expect(next).not.toBe(first);
    },
  );

  it('repeats a call that makes a key only if it was surely not applied', async () => {
    const { client, calls } = scripted([problem(429, 'rate_limited'), dropped, ok()]);
    expect(await outcomeOf(client.admin.tenants.addKey('a'))).toBeInstanceOf(ConnectionError);
    expect(calls).toHaveLength(2);
  });

  it('counts a delete as done if its lost first try was what removed the thing', async () => {
    const { client } = scripted([dropped, problem(404, 'not_found')]);
    expect(await outcomeOf(client.schedules.delete('a'))).toBeUndefined();
    expect(isApiError(await outcomeOf(client.schedules.delete('a')), 'not_found')).toBe(true);
  });

  it('gives up at once when aborted between tries', async () => {
    const { client, calls } = scripted([problem(503, 'unavailable', { 'retry-after': '30' })]);
    const abort = new AbortController();
    const call = client.runs.get('a', { signal: abort.signal });
    await jest.advanceTimersByTimeAsync(1000);
    abort.abort('enough');
    await expect(call).rejects.toBe('enough');
    await jest.runAllTimersAsync();
    expect(calls).toHaveLength(1);
  });
});

it('gives each try its own timeout', async () => {
  const { client } = scripted([silent, ok({ id: 'a' })], { timeoutMs: 20 });
  expect(await client.runs.get('a')).toEqual({ id: 'a' });
});

it('follows cursors past an empty page, with the same filters, and no further than the loop goes', async () => {
  const pages = [[1], [], [2], [3]].map((items, index) => ok({ items, nextCursor: `c${index}` }));
  const { client, calls } = scripted(pages);
  const seen: unknown[] = [];
  for await (const run of client.runs.list({ state: ['FAILED', 'MISSED'] })) if (seen.push(run) === 2) break;
  expect(seen).toEqual([1, 2]);
  expect(calls.at(-1)!.url).toBe('http://api.test/v1/runs?state=FAILED&state=MISSED&cursor=c1');
});

it('keeps an id inside its path segment', async () => {
  const { client, calls } = scripted([ok()]);
  await client.schedules.get('a/../b?c');
  for (const id of ['', '..', undefined])
    await expect(client.schedules.delete(id!)).rejects.toThrow(SetupError);
  expect(calls.map(({ url }) => url)).toEqual(['http://api.test/v1/schedules/a%2F..%2Fb%3Fc']);
});

it.each([' http://api.test/base/ ', 'http://api.test/base/v1', 'HTTP://API.test/base/v1/'])(
  'reads the URL %j',
  (url) => {
    expect(new NeverlostClient({ url }).url).toBe('http://api.test/base');
  },
);

it.each(['localhost:8080', '', 'http://me:hush@api.test'])('refuses the URL %j', (url) => {
  expect(() => new NeverlostClient({ url })).toThrow(/^url(?!.*hush).* must be like/);
});

it('does not show its key when it is logged', () => {
  expect(inspect(scripted([]).client, { depth: 9 })).not.toContain('hush');
});
