import { guardedPost } from '../../activities/guarded-post';
import { mayReach, problemWithWebhook } from '../../domain/alert/webhook-address';
import { type Receiver, startReceiver } from '../support/webhook';

describe('the rule, with no network', () => {
  test.each([
    ...['0.0.0.0', '0.1.2.3', '10.0.0.1', '100.64.0.1', '127.0.0.1', '127.255.0.9', '169.254.169.254'],
    ...['172.16.0.1', '172.31.255.255', '192.168.1.1', '192.0.0.192', '198.18.0.1', '224.0.0.1'],
    ...['240.0.0.1', '255.255.255.255', '::', '::1', 'fe80::1', 'fe80::1%eth0', 'fc00::1', 'fd00:ec2::254'],
    ...['fec0::1', 'ff02::1', '::ffff:127.0.0.1', '::ffff:a00:1', '::7f00:1', '::ffff:0:7f00:1'],
    ...['64:ff9b::7f00:1', '2002:7f00:1::', '2001::1', '2001:db8::1', '4000::1', '', 'example.com'],
  ])('%s may not be reached', (address) => expect(mayReach(address, [])).toBe(false));

  test.each(['8.8.8.8', '172.32.0.1', '2606:4700::1111', '::ffff:8.8.8.8'])('%s may be reached', (address) =>
    expect(mayReach(address, [])).toBe(true),
  );

  test('the allow list opens exactly its ranges, in either spelling', () => {
    const allow = ['10.1.0.0/16', 'fd00::/8'];
    const addresses = ['10.1.2.3', '::ffff:10.1.2.3', 'fd00::1', '10.2.0.1', 'fc00::1', '127.0.0.1'];
    expect(addresses.filter((address) => mayReach(address, allow))).toEqual(addresses.slice(0, 3));
  });

  test.each([
    ...['127.1', '2130706433', '0x7f.0.0.1', '0177.0.0.1', '127.0.0.1.', '%31%32%37.0.0.1', '①②⑦.0.0.1', '0'],
    ...[
      '[::1]',
      '[0:0:0:0:0:ffff:127.0.0.1]',
      '[::127.0.0.1]',
      'LOCALHOST',
      'a.localhost.',
      'example.com@10.0.0.1',
    ],
  ])('a webhook at %s is refused as it is saved', (host) => {
    expect(problemWithWebhook(`http://${host}/hook`, [])).toContain('NEVERLOST_WEBHOOK_ALLOW');
  });

  test.each([
    'https://hooks.example.com/a',
    'https://localhost.example.com',
    'http://8.8.8.8',
    'http://10.1.0.1',
  ])('%s can be saved', (url) => expect(problemWithWebhook(url, ['10.1.0.0/16'])).toBeUndefined());
});

describe('a post', () => {
  const LOOPBACK = ['127.0.0.1/32'];
  let receiver: Receiver;
  beforeEach(async () => (receiver = await startReceiver()));
  afterEach(() => receiver.close());

  function post(
    host: string,
    allow: string[],
    { resolve = async () => ['127.0.0.1'], timeoutMs = 60_000 } = {},
  ) {
    const url = new URL(`http://${host}:${receiver.port}/hook`);
    return guardedPost({ url, headers: {}, body: '{}', allow, timeoutMs }, resolve);
  }

  test.each(['127.0.0.1', '2130706433', '[::ffff:127.0.0.1]', 'localhost', 'hook.test'])(
    'to %s is not sent unless loopback is allowed',
    async (host) => {
      expect(await post(host, [])).toContain('is not a public address');
      expect(receiver.received).toEqual([]);
    },
  );

  test.each(['127.0.0.1', 'localhost'])('to %s arrives when it is allowed', async (host) => {
    expect(await post(host, LOOPBACK)).toBeUndefined();
    expect(receiver.received).toMatchObject([{ path: '/hook', body: '{}' }]);
  });

  test('connects to the address that was checked, after one lookup', async () => {
    const resolve = jest.fn(async () => ['127.0.0.1']);
    expect(await post('hook.test', LOOPBACK, { resolve })).toBeUndefined();
    expect(resolve).toHaveBeenCalledTimes(1);
    expect(receiver.received[0]?.headers.host).toBe(`hook.test:${receiver.port}`);
  });

  test('to a name with no address says so', async () => {
    expect(await post('hook.test', LOOPBACK, { resolve: async () => [] })).toContain('no address');
  });

  test('follows no redirect', async () => {
    receiver.answer = (response) => response.writeHead(307, { location: '/elsewhere' }).end();
    expect(await post('127.0.0.1', LOOPBACK)).toContain('307');
    expect(receiver.received.map(({ path }) => path)).toEqual(['/hook']);
  });

  test('gives up on a webhook that never answers', async () => {
    receiver.answer = () => undefined;
    expect(await post('127.0.0.1', LOOPBACK, { timeoutMs: 200 })).toContain('did not answer');
  });

  test('hangs up on an answer that never ends', async () => {
    const hungUp = new Promise((resolve) => {
      receiver.answer = (response) => response.on('close', () => resolve(true)).write('x'.repeat(1e6));
    });
    expect(await post('127.0.0.1', LOOPBACK)).toBeUndefined();
    expect(await hungUp).toBe(true);
  });

  test('reports a dropped connection', async () => {
    receiver.answer = (response) => response.destroy();
    expect(await post('127.0.0.1', LOOPBACK)).toContain('ECONNRESET');
  });
});
