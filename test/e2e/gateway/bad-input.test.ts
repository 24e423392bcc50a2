import { once } from 'node:events';
import { connect } from 'node:http2';
import { gzipSync } from 'node:zlib';
import { compressionAlgorithms, status } from '@grpc/grpc-js';
import { SERVICE } from '../../../gateway/methods';
import { payloads, rawGateway } from '../../support/raw-gateway';
import { Stack } from '../../support/stack';
import { newTenant } from '../../support/tenant';
import { until } from '../../support/until';

let stack, tenant, door;
let jobs = 0;

beforeAll(async () => {
  stack = await Stack.start({ env: { NODE_OPTIONS: '--max-old-space-size=256' } });
  tenant = await newTenant(stack);
  door = rawGateway(stack.gatewayAddress, tenant.key, {
    'grpc.default_compression_algorithm': compressionAlgorithms.gzip,
  });
});
afterAll(() => door.close());

async function runEndedBy(method: string, report: object) {
  const path = `/v1/jobs/job-${(jobs += 1)}`;
  await tenant.put(path, { delay: '0s', handler: 'h', retry: { maxAttempts: 1 } });
  const { taskToken } = await door.take();
  const beat = await door.call('RecordActivityTaskHeartbeat', {
    taskToken,
    details: payloads(Buffer.alloc(3e6)),
  });
  expect([beat.code, (await door.call(method, { taskToken, ...report })).code]).toEqual([
    status.OK,
    status.OK,
  ]);
  return until('the run has ended', async () => {
    const { body } = await tenant.get(path);
    return body.endedAt && body;
  });
}

test.each([
  ['too large', payloads(JSON.stringify('x'.repeat(70_000))), '70002 bytes'],
  ['far too large', payloads(JSON.stringify('x'.repeat(10_000_000))), '10000002 bytes'],
  ['too deep', payloads('['.repeat(30_000) + ']'.repeat(30_000)), 'nested deeper'],
  ['broken JSON', payloads('{"a": NaN}'), 'not valid JSON'],
  ['broken UTF-8', payloads(Buffer.from([0x22, 0xff, 0x22])), 'not valid JSON'],
  ['not JSON', payloads('abc', 'binary/encrypted'), 'binary/encrypted'],
])('a result that is %s is dropped with a note, and the run succeeds', async (_what, result, note) => {
  const run = await runEndedBy('RespondActivityTaskCompleted', { result });
  expect(run).toMatchObject({ state: 'SUCCEEDED', note: expect.stringContaining(note) });
  expect(run).not.toHaveProperty('result');
});

test('a result within the limit is kept, however its SDK escapes it', async () => {
  const run = await runEndedBy('RespondActivityTaskCompleted', {
    result: payloads(`"${'\\u00e9'.repeat(30_000)}"`),
  });
  expect(run.result).toBe('é'.repeat(30_000));
});

test('a huge failure is cut short, even in the middle of a character', async () => {
  const failure = {
    message: `x${'😀'.repeat(1e6)}`,
    stackTrace: 'at '.repeat(1e6),
    applicationFailureInfo: { type: 'T'.repeat(1e4) },
  };
  const run = await runEndedBy('RespondActivityTaskFailed', { failure });
  expect(run.state).toBe('FAILED');
  expect(run.attempts[0].error.message).toMatch(/^x😀😀.*…$/u);
  expect(JSON.stringify(run.attempts).length).toBeLessThan(4000);
});

test("a worker cannot pass its failure off as one of the gateway's own", async () => {
  const failure = {
    message: 'no',
    applicationFailureInfo: { type: 'neverlost.Early', nextRetryDelay: { seconds: 1 } },
  };
  expect((await runEndedBy('RespondActivityTaskFailed', { failure })).state).toBe('FAILED');
});

const headersOfReport = () => ({
  ...{ ':method': 'POST', ':path': `/${SERVICE}/RespondActivityTaskCompleted`, te: 'trailers' },
  ...{ 'content-type': 'application/grpc', 'grpc-encoding': 'gzip', authorization: `Bearer ${tenant.key}` },
});

function frame(body: Buffer, { length = body.length, compressed = 0 } = {}) {
  const head = Buffer.alloc(5, compressed);
  head.writeUInt32BE(length, 1);
  return Buffer.concat([head, body]);
}

test.each([
  ['is no protobuf', frame(Buffer.alloc(64, 0xff)), status.INVALID_ARGUMENT],
  ['stops short', frame(Buffer.from('ab'), { length: 100 }), status.INVALID_ARGUMENT],
  ['is missing', Buffer.alloc(0), status.INVALID_ARGUMENT],
  ['claims 2 GB', frame(Buffer.from('ab'), { length: 2 ** 31 }), status.RESOURCE_EXHAUSTED],
  ['unpacks to 100 MB', frame(gzipSync(Buffer.alloc(1e8)), { compressed: 1 }), status.RESOURCE_EXHAUSTED],
  ['claims to be packed', frame(Buffer.from('plain'), { compressed: 1 }), status.INTERNAL],
])('a frame that %s is refused, and the gateway serves on', async (_what, bytes, code) => {
  const session = connect(`http://${stack.gatewayAddress}`);
  const request = session.request(headersOfReport());
  request.on('error', () => undefined).end(bytes);
  const [headers] = await once(request, 'response');
  session.destroy();

  expect(status[Number(headers['grpc-status'])]).toBe(status[code]);
  expect((await door.call('GetSystemInfo', {})).code).toBe(status.OK);
});

test("stalled uploads hold up only their own tenant's calls, and are cut off", async () => {
  const session = connect(`http://${stack.gatewayAddress}`, { maxSessionMemory: 1000 });
  const bytes = frame(Buffer.alloc(15e6), { length: 16e6 });
  let unread = 40;
  const uploads = Array.from({ length: unread }, () => {
    const request = session.request(headersOfReport()).on('error', () => undefined);
    request.write(bytes, () => (unread -= 1));
    return once(request, 'response');
  });
  const other = rawGateway(stack.gatewayAddress, (await newTenant(stack)).key);
  expect((await other.call('GetSystemInfo', {})).code).toBe(status.OK);
  const [headers] = await Promise.race(uploads);
  expect([Number(headers['grpc-status']), unread >= 24]).toEqual([status.INVALID_ARGUMENT, true]);
  for (const upload of uploads) upload.catch(() => undefined);
  session.destroy();
  other.close();
  expect((await door.call('GetSystemInfo', {})).code).toBe(status.OK);
});

test('the API refuses oversized and deeply nested bodies under the same cap on memory', async () => {
  const { pid } = stack.platform;
  const put = async (body: string) => {
    const headers = { authorization: `Bearer ${tenant.key}` };
    return (await fetch(`${stack.apiUrl}/v1/jobs/big`, { method: 'PUT', headers, body })).status;
  };
  const withPayload = (payload: string) => `{"delay":"1h","handler":"h","payload":${payload}}`;
  const deep = withPayload('['.repeat(30_000) + ']'.repeat(30_000));
  const large = withPayload(`"${'x'.repeat(5e6)}"`);
  const statuses = await Promise.all([...Array(10).fill(deep), ...Array(10).fill(large)].map(put));

  expect(statuses.filter((code) => code < 400 || code >= 500)).toEqual([]);
  expect([(await tenant.get('/v1/jobs/big')).status, stack.platform.pid]).toEqual([404, pid]);
});

test('a wrong namespace and a malformed queue name say what to write', async () => {
  expect((await door.call('DescribeNamespace', { namespace: 'prod' })).details).toContain('use "default"');
  expect((await door.poll('my queue')).details).toMatch(/"my queue" must be .* "queue"/);
});

test('with Temporal away, a call is told to try again, never that its key is wrong', async () => {
  await stack.temporal.kill();
  const codes = new Set();
  const giveUpAt = Date.now() + 4000;
  await until('the cached tenant has expired', async () => {
    codes.add(status[(await door.poll()).code]);
    return Date.now() > giveUpAt;
  });
  expect(codes).toEqual(new Set(['UNAVAILABLE']));
});
