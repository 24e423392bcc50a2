import { connect } from 'node:net';
import { once } from 'node:events';
import { type Answer, caller } from '../../support/http';
import { Stack } from '../../support/stack';
import { newTenant, type TestTenant } from '../../support/tenant';
import { until } from '../../support/until';
import { answered, IDLE, LATER, numbered } from './fixtures';

let stack: Stack;
let api: TestTenant;

beforeAll(async () => {
  stack = await Stack.create({ separateRoles: true });
  await stack.temporal.start();
  await Promise.all([stack.api.start(), stack.worker.start()]);
  api = await newTenant(stack, { quotas: { pendingJobs: 100 } });
  await answered(201, api.put('/v1/schedules/s', IDLE));
});

async function expectUnavailable(calls: Promise<Answer>[]) {
  for (const { body, headers } of await Promise.all(calls)) {
    expect([body.status, body.code, headers.get('retry-after')]).toEqual([503, 'unavailable', '1']);
  }
}

test.each([
  ['frozen', 'freeze', 'thaw'],
  ['dead', 'kill', 'start'],
])(
  'while Temporal is %s every call is answered 503, and can be repeated afterwards',
  async (name, stop, resume) => {
    const anyone = caller(stack.apiUrl);
    await answered(200, api.get('/v1/tenant'));
    await stack.temporal[stop]();
    await expectUnavailable([
      api.get('/v1/schedules/s'),
      api.get('/v1/runs'),
      api.put('/v1/schedules/s', { ...IDLE, payload: name }),
      api.put(`/v1/jobs/${name}`, LATER),
      api.post('/v1/jobs', { jobs: numbered(name, 40).map((id) => ({ id, ...LATER })) }),
      anyone.get('/readyz'),
    ]);
    await answered(200, anyone.get('/healthz'));

    await stack.temporal[resume]();
    await until(
      'a job is taken',
      async () => (await api.put(`/v1/jobs/${name}`, LATER)).status < 300,
      60_000,
    );
    await answered(200, anyone.get('/readyz'));
  },
);

test('with the platform worker down, reads and new jobs work and changes are answered 503', async () => {
  const saved = await answered(200, api.get('/v1/schedules/s'));
  await stack.worker.kill();
  await answered(201, api.put('/v1/jobs/j', LATER));
  await answered(200, api.get('/v1/jobs/j'));
  await answered(200, api.get('/v1/schedules/s'));
  await expectUnavailable([
    api.put('/v1/schedules/s', { ...saved, payload: 'new' }),
    api.put('/v1/schedules/new', IDLE),
    api.post('/v1/jobs/j/cancel'),
  ]);
  expect(stack.logs()).not.toContain(api.key);
});

test('a stop answers the request in flight, and quotas are counted afresh after it', async () => {
  const body = JSON.stringify(LATER);
  const socket = connect(Number(new URL(stack.apiUrl).port), '127.0.0.1').setEncoding('utf8');
  const headers = [
    `Authorization: Bearer ${api.key}`,
    `Content-Length: ${body.length}`,
    'Expect: 100-continue',
  ];
  socket.write(['PUT /v1/jobs/in-flight HTTP/1.1', 'Host: localhost', ...headers, '\r\n'].join('\r\n'));
  await once(socket, 'data');
  const stopped = stack.api.stop();
  await until('the API takes no new call', () =>
    api.get('/healthz').then(
      () => false,
      () => true,
    ),
  );
  socket.write(body);
  expect((await once(socket, 'data'))[0]).toMatch(/^HTTP\/1.1 201/);
  await stopped;

  await stack.api.start();
  await until('usage matches the list', async () => {
    const { items } = (await api.get('/v1/jobs?state=SCHEDULED&limit=200')).body;
    return items.length >= 3 && (await api.get('/v1/tenant')).body.usage.pendingJobs === items.length;
  });
});
