import { Share } from '../../api/share';
import { createClient, localTarget } from '../../temporal-config/connection';
import { until } from '../support/until';

// It connects on first use, and nothing here uses it.
const client = createClient(localTarget('127.0.0.1:0'));
afterAll(() => client.connection.close());

function heldWork() {
  let release = () => {};
  const released = new Promise<void>((resolve) => (release = resolve));
  const work = {
    started: 0,
    release,
    run() {
      work.started += 1;
      return released;
    },
  };
  return work;
}

test("a flood waits in its own line, is refused past that line's end, and holds up nobody else", async () => {
  const [flooder, other, work] = [new Share(client), new Share(client), heldWork()];
  const served = Array.from({ length: 32 }, () => flooder.serve(work.run));
  await until('the first are served', () => work.started === 32);
  served.push(...Array.from({ length: 1000 }, () => flooder.serve(work.run)));
  expect(() => flooder.serve(work.run)).toThrow(
    expect.objectContaining({ code: 'rate_limited', headers: { 'Retry-After': '1' } }),
  );
  expect(await other.serve(async () => 'served')).toBe('served');
  expect(work.started).toBe(32);

  work.release();
  await Promise.all(served);
  expect(work.started).toBe(1032);
});

test("all of a caller's batches share one bound on calls", async () => {
  const [share, work] = [new Share(client), heldWork()];
  const batches = [1, 2, 3].map(() => share.fanOut(Array(100).fill(0), work.run));
  await until('calls have started', () => work.started > 0);
  expect(work.started).toBe(16);
  work.release();
  expect((await Promise.all(batches)).flat()).toHaveLength(300);
});
