import { HerdHold } from '../../../gateway/herd-hold';

beforeEach(() => jest.useFakeTimers());
afterEach(() => jest.useRealTimers());

const isPolled = () => true;

/** How long a report waits that comes half a second into a stream of deliveries, one each `gapMs`. */
async function heldMs({ drainMs = 2000, gapMs = 5, lagMs = 500, mayHoldMs = 30_000 }) {
  const hold = new HerdHold();
  const deliveries = setInterval(() => hold.noteDelivery(lagMs), gapMs);
  setTimeout(() => clearInterval(deliveries), drainMs);
  await jest.advanceTimersByTimeAsync(500);
  const askedAt = Date.now();
  const report = jest.fn(async () => Date.now() - askedAt);
  const sent = hold.send({ holdUntilAt: askedAt + mayHoldMs, isPolled }, report);
  await jest.advanceTimersByTimeAsync(drainMs + 1000);
  expect(report).toHaveBeenCalledTimes(1);
  return sent;
}

test.each([
  ['until the herd has drained', {}, 1500, 1700],
  ['no longer than its ticket allows', { mayHoldMs: 700 }, 700, 700],
  ['eight seconds at most', { drainMs: 20_000 }, 8000, 8000],
  ['not at all behind runs that are on time', { lagMs: 20 }, 0, 0],
  ['not at all behind a trickle', { gapMs: 50 }, 0, 0],
])('a report is sent once, and waits %s', async (_what, herd, leastMs, mostMs) => {
  const ms = await heldMs(herd);
  expect(ms).toBeGreaterThanOrEqual(leastMs);
  expect(ms).toBeLessThanOrEqual(mostMs);
});

test('once its workers have run out of slots, the next wave of a herd is not held', async () => {
  const hold = new HerdHold();
  const report = jest.fn(async () => undefined);
  const wave = () => {
    for (let count = 0; count < 20; count++) hold.noteDelivery(500);
    void hold.send({ holdUntilAt: Infinity, isPolled: () => false }, report);
    return jest.advanceTimersByTimeAsync(0);
  };
  await wave();
  expect(report).toHaveBeenCalledTimes(0);
  await jest.advanceTimersByTimeAsync(800);
  await wave();
  expect(report).toHaveBeenCalledTimes(2);
});

test('a held report that fails is answered with its failure', async () => {
  const hold = new HerdHold();
  for (let count = 0; count < 20; count++) hold.noteDelivery(500);
  const sent = hold.send({ holdUntilAt: Infinity, isPolled }, () => Promise.reject(new Error('gone')));
  hold.open();
  await expect(sent).rejects.toThrow('gone');
});
