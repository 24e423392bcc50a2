import { shortestGapMs } from '../../../domain/calendar/rate';

test.each([
  [{ every: '2s' }, 2000],
  [{ every: '1h' }, 60_000],
  [{ cron: '0 2 * * *' }, 60_000],
  [{ cron: '*/15 * * * * *' }, 15_000],
  [{ cron: '*/7 * * * * *' }, 4000],
  [{ cron: '50,5,5 * * * * *' }, 15_000],
])('the shortest gap of %j is %i ms', (timing, gapMs) => {
  expect(shortestGapMs(timing)).toBe(gapMs);
});
