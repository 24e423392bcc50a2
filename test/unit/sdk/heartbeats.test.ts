import { MockActivityEnvironment } from '@temporalio/testing';
import type { Delivery } from '../../../sdk';
import { Attempts } from '../../../sdk/worker/attempts';

afterEach(() => jest.useRealTimers());

it.each([
  [60_000, 86_400_000, 20_000],
  [1500, 86_400_000, 500],
  [3_600_000, 86_400_000, 30_000],
  [undefined, 86_400_000, 30_000],
  [undefined, 9000, 3000],
])(
  'with timeouts of %s and %s ms, beats every %s ms from the start to the end',
  async (heartbeatTimeoutMs, startToCloseTimeoutMs, gapMs) => {
    const environment = new MockActivityEnvironment({
      activityType: 'work',
      heartbeatTimeoutMs,
      startToCloseTimeoutMs,
    });
    const onBeat = jest.fn();
    environment.on('heartbeat', onBeat);
    jest.useFakeTimers();
    const work = () => new Promise((resolve) => setTimeout(resolve, gapMs * 3.5));
    const attempts = new Attempts({ handlers: new Map([['work', work]]), queue: 'default', log: console });
    const running = environment.run(attempts.take, {} as Delivery);

    await jest.advanceTimersByTimeAsync(gapMs - 1);
    expect(onBeat).toHaveBeenCalledTimes(0);
    await jest.advanceTimersByTimeAsync(gapMs * 10);
    await running;
    expect(onBeat).toHaveBeenCalledTimes(3);
  },
);
