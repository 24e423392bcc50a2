import { judgeAgreement, judgeClock, judgeTzAge } from '../../cli/doctor/finding';
import { activityIdOf } from '../../domain/hand-off';
import { lagsOf } from '../../gateway/metrics';
import { durationOf } from '../../temporal-config/timestamp';

describe('the lags of a run due at 100 s and delivered at 110 s', () => {
  const task = (queuedAt: number, handOff = {}) => ({
    activityId: activityIdOf({ attempt: 1, gate: { opensAt: 100_000 }, ...handOff }, 1),
    scheduledTime: durationOf(queuedAt),
  });

  test.each([
    ['parked, with a poll waiting', 50_000, 90_000, 10_000],
    ['parked, with no poll until 109 s', 50_000, 109_000, 1000],
    ['queued at 108 s, with a poll waiting', 108_000, 90_000, 10_000],
    ['queued at 104 s, with no poll until 110 s', 104_000, 110_000, 4000],
  ])("%s: only the platform's part is dispatch lag", (_case, queuedAt, polledAt, dispatchMs) => {
    expect(lagsOf(task(queuedAt), polledAt, 110_000)).toEqual({ dispatchMs, deliveryMs: 10_000 });
  });

  test.each([{ attempt: 2 }, { untimed: true }])('are not measured for %j', (handOff) => {
    expect(lagsOf(task(100_000, handOff), 90_000, 110_000)).toBeUndefined();
  });
});

describe('doctor', () => {
  test.each([
    [15_000, 'agrees'],
    [20_400, 'agrees'],
    [22_000, '2000 ms ahead of'],
    [9000, '1000 ms behind'],
  ])('of a clock that read %i between our 10000 and 20000 says "%s"', (theirs, says) => {
    const finding = judgeClock('It', { askedAt: 10_000, theirs, answeredAt: 20_000 });
    expect(finding.says).toContain(says);
    expect(finding.fix === undefined).toBe(says === 'agrees');
  });

  test('calls tz data stale six months after the end of its year', () => {
    expect(judgeTzAge('2026f', Date.parse('2027-06-30')).fix).toBeUndefined();
    expect(judgeTzAge('2026f', Date.parse('2027-07-01')).fix).toContain('moment-timezone');
  });

  test('names the processes that differ', () => {
    const versions = new Map(Object.entries({ one: '2026e', two: '2026f' }));
    expect(judgeAgreement('tz data', versions, 'Fix it')).toMatchObject({
      says: expect.stringContaining('one has 2026e, two has 2026f'),
      fix: 'Fix it',
    });
  });
});
