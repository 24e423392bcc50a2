import { DispatchBucket } from '../../../gateway/dispatch-bucket';

const never = () => new AbortController().signal;

beforeEach(() => jest.useFakeTimers());
afterEach(() => jest.useRealTimers());

/** Pollers that find a task 10 ms after each poll goes out. Returns when each was delivered. */
function busyPollers(bucket: DispatchBucket, queue: string, pollers: number): number[] {
  const startedAt = Date.now();
  const times = [];
  const loop = async () => {
    while (await bucket.enter(queue, never(), 60_000)) {
      await new Promise((resolve) => setTimeout(resolve, 10));
      times.push(Date.now() - startedAt);
      bucket.leave(queue, true);
    }
  };
  for (let index = 0; index < pollers; index++) void loop();
  return times;
}

test.each([1, 5, 100])('%i pollers get the burst at once, and then the rate', async (pollers) => {
  const times = busyPollers(new DispatchBucket({ perSecond: 5, burst: 20 }), 'a', pollers);
  await jest.advanceTimersByTimeAsync(10_100);
  expect(times.filter((at) => at <= 200)).toHaveLength(20);
  expect(times).toHaveLength(70);
});

test('polls that deliver nothing cost nothing', () => {
  const bucket = new DispatchBucket({ perSecond: 1, burst: 1 });
  for (let index = 0; index < 100; index++) {
    expect(bucket.enter('a', never(), 0)).toBe(true);
    bucket.leave('a', false);
  }
});

test("one queue's idle polls do not starve another", async () => {
  const bucket = new DispatchBucket({ perSecond: 5, burst: 20 });
  for (let index = 0; index < 50; index++) void bucket.enter('idle', never(), 60_000);
  const times = busyPollers(bucket, 'busy', 10);
  await jest.advanceTimersByTimeAsync(10_100);
  expect(times).toHaveLength(70);
});
