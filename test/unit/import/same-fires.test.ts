import fc from 'fast-check';
import { importCrontab } from '../../../cli/import/crontab';
import { importKubernetes } from '../../../cli/import/kubernetes';
import type { ImportResult } from '../../../cli/import/report';
import { calendarOf } from '../../../domain/calendar/calendar';
import {
  ANY,
  clockChanges,
  DAY,
  field,
  items,
  listOf,
  range,
  watchClock,
  type ModelField,
} from '../calendar/model';

const seed = 20270104;
const DAYS = Array.from({ length: 3 * 366 }, (_, day) => new Date(Date.UTC(2027, 0, 1 + day)));

function firesOf({ schedules }: ImportResult, fromAt: number, untilAt: number) {
  const fires: number[] = [];
  for (const schedule of schedules) {
    const calendar = calendarOf(schedule, 0);
    for (let at = calendar.next(fromAt - 1)!; at < untilAt; at = calendar.next(at)!) fires.push(at);
  }
  return fires.sort((a, b) => a - b);
}

function expectDays(result: ImportResult, days: Date[]) {
  const fires = firesOf(result, DAYS[0]!.getTime(), DAYS.at(-1)!.getTime() + 1);
  expect(fires.join()).toBe(days.map((date) => date.getTime()).join());
}

function matchingDays(day: ModelField, month: ModelField, weekday: ModelField, bothApply: boolean) {
  return DAYS.filter((date) => {
    const byDate = day.has(date.getUTCDate(), date);
    const byWeekday = weekday.has(date.getUTCDay(), date) || weekday.has(date.getUTCDay() || 7, date);
    return month.has(date.getUTCMonth() + 1, date) && (bothApply ? byDate && byWeekday : byDate || byWeekday);
  });
}

const star = (min: number, max: number) =>
  fc.constantFrom(ANY, ...[1, 2, 7, 100].map((step) => range(min, max, step, `*/${step}`)));
const weeks = fc.constantFrom(range(1, 7), range(8, 14), range(22, 28), range(25, 31), range(29, 31));
const list = (item: fc.Arbitrary<ModelField>) => fc.array(item, { minLength: 1, maxLength: 2 }).map(listOf);
const dates = list(fc.oneof(items(1, 31), weeks, weeks, star(1, 31)));
const months = field(items(1, 12), 2);

test('a crontab entry fires on the days that Vixie cron does, or is named', () => {
  const outcomes = { kept: 0, asWeeks: 0, named: 0 };
  const weekdays = list(fc.oneof(items(0, 7), star(0, 7)));
  const property = fc.property(dates, months, weekdays, (day, month, weekday) => {
    const bothApply = day.text.startsWith('*') || weekday.text.startsWith('*');
    const days = matchingDays(day, month, weekday, bothApply);
    const result = importCrontab(`0 0 ${day.text} ${month.text} ${weekday.text} job`, { timezone: 'UTC' });
    const refusal = result.notes.find(({ skipped }) => skipped);
    outcomes[refusal ? 'named' : result.schedules[0]!.cron!.includes('#') ? 'asWeeks' : 'kept']++;
    if (!refusal?.message.includes('both match')) return expectDays(result, days);
    expect([bothApply, day.text === '*' || weekday.text === '*']).toEqual([true, false]);
  });
  fc.assert(property, { seed, numRuns: 500, unbiased: true });
  expect(outcomes.asWeeks).toBeGreaterThan(10);
  expect(outcomes.kept).toBeGreaterThan(outcomes.named);
});

test.each([
  ['1-7 * */7', '* * 0#1'],
  ['*/100,1-7 * MON', '* * 1#1'],
  ['25-31 1,3 */7', '* 1,3 0L'],
  ['22-31 1,2 */7', '* 1,2 0#4,0L'],
  ['*/2 * 0-6', '*/2 * *'],
  ['1,* * MON', '* * *'],
  ['1 * MON', '1 * MON'],
])('the days %j become %j', (days, expected) => {
  const { schedules } = importCrontab(`0 0 ${days} job`, { timezone: 'UTC' });
  expect(schedules.map(({ cron }) => cron)).toEqual([`0 0 ${expected}`]);
});

function cronJob(schedule: string, timeZone: string) {
  const jobTemplate = { spec: { template: { spec: { containers: [{ command: ['job'] }] } } } };
  return importKubernetes(
    JSON.stringify({ kind: 'CronJob', metadata: { name: 'job' }, spec: { schedule, timeZone, jobTemplate } }),
  );
}

test('a CronJob fires on the days that Kubernetes does', () => {
  const isStar = ({ text }: ModelField) => text.split(',').some((item) => item === '*' || item === '*/1');
  const property = fc.property(
    dates,
    months,
    list(fc.oneof(items(0, 6), star(0, 6))),
    (day, month, weekday) => {
      const days = matchingDays(day, month, weekday, isStar(day) || isStar(weekday));
      expectDays(cronJob(`0 0 ${day.text} ${month.text} ${weekday.text}`, 'UTC'), days);
    },
  );
  fc.assert(property, { seed, numRuns: 150, unbiased: true });
});

test('both keep their own habits when the clock changes', () => {
  const zone = 'America/New_York';
  const changes = clockChanges(zone).filter(({ at }) => new Date(at).getUTCFullYear() === 2027);
  const hours = field(fc.oneof(items(0, 23), fc.constantFrom(range(1, 2), range(0, 23))), 1);
  const property = fc.property(
    fc.constantFrom(...changes),
    field(items(0, 59), 1),
    hours,
    ({ at }, minute, hour) => {
      const matches = (local: Date) =>
        minute.has(local.getUTCMinutes(), local) && hour.has(local.getUTCHours(), local);
      const watch = (isWild: boolean) =>
        watchClock(
          { matches, seconds: [0], firesInGap: !isWild, firesTwice: isWild },
          zone,
          at - DAY / 4,
          at + DAY / 4,
        );
      const times = `${minute.text} ${hour.text} * * *`;
      expect(firesOf(importCrontab(`${times} job`, { timezone: zone }), at - DAY / 4, at + DAY / 4)).toEqual(
        watch(minute.text.startsWith('*') || hour.text.startsWith('*')),
      );
      expect(firesOf(cronJob(times, zone), at - DAY / 4, at + DAY / 4)).toEqual(watch(true));
    },
  );
  fc.assert(property, { seed, numRuns: 100, unbiased: true });
});
