import { z } from 'zod';
import { calendarOf } from '../../../domain/calendar/calendar';
import { describeTiming } from '../../../domain/calendar/describe';
import { preview, previewSchema } from '../../../domain/calendar/preview';
import { isSubMinute } from '../../../domain/calendar/rate';
import { spreadOffsetMs } from '../../../domain/calendar/spread';
import { timingOf } from '../../../domain/calendar/timing';

const NOW = Date.UTC(2027, 0, 1);
const daily = { cron: '0 2 * * *', timezone: 'America/New_York' };

function problems(body: object) {
  return previewSchema
    .safeParse(body)
    .error?.issues.map(({ path, message }) => `${path.join('.')}: ${message}`);
}

function firesOf(body: object) {
  return preview(previewSchema.parse(body), NOW).fires;
}

test.each([
  ['0 25 * * *', 'hour 25 is outside 0-23'],
  ['60 * * * *', 'minute 60 is outside 0-59'],
  ['60 * * * * *', 'second 60 is outside 0-59'],
  ['0 0 0 * *', 'day of month 0 is outside 1-31'],
  ['0 0 1 13 *', 'month 13 is outside 1-12'],
  ['0 0 * * 8', 'day of week 8 is outside 0-7'],
  ['', 'has 0 fields'],
  ['0 2 * *', 'has 4 fields: write 5'],
  ['0 2 * * * /bin/backup now', 'has 7 fields'],
  ['0 12 * * ? *', 'AWS form with a year'],
  ['0 18 ? * MON-FRI *', 'AWS form with a year'],
  ['15 10 * * * 2027', 'AWS form with a year'],
  ['cron(0 12 * * ? *)', 'AWS form with a year'],
  ['rate(5 minutes)', 'write "every"'],
  ['0 15 10 * * ? 2027', 'Quartz form of 7 fields, with a year'],
  ['H * * * *', 'set "spread"'],
  ['H(0-29)/10 * * * *', 'set "spread"'],
  ['@reboot', 'create a job'],
  ['@every 90s', 'write "every": "90s"'],
  ['@fortnightly', 'is not one of @yearly'],
  ['CRON_TZ=Asia/Tokyo 0 2 * * *', 'write "timezone": "Asia/Tokyo"'],
  ['? 2 * * *', 'in the two day fields only'],
  ['0 0 15W * *', 'day of month "15W" is not supported'],
  ['0 0 L-3 * *', 'day of month "L-3" is not supported'],
  ['0 0 * * L', 'day of week "L" is not supported'],
  ['0 0 * * 2#6', 'outside #1-#5'],
  ['0 0 * MON *', 'month "MON" is not supported: write 1-12, JAN-DEC'],
  ['1.5 * * * *', 'minute "1.5" is not supported'],
  ['1,,2 * * * *', 'has an empty item'],
  ['0 22-2 * * *', 'write 22-23,0-2'],
  ['*/0 * * * *', 'minute step 0 is outside 1-60'],
  ['*/90 * * * *', 'write an interval with "every"'],
  ['0 0 30 2 *', 'can never fire: month 2 has no day 30'],
  ['0 0 31 APR,JUN ?', 'can never fire'],
  [`${'1,'.repeat(300)}1 * * * *`, 'at most 512 characters'],
  [5, 'must be a cron expression'],
])('cron %j is refused: %s', (cron, message) => {
  expect(problems({ cron, timezone: 'UTC' })).toEqual([expect.stringContaining(message)]);
});

test.each([
  [' 0\t2  * *\u00a0* ', '0 2 * * *'],
  ['@DAILY', '0 0 * * *'],
  ['@Annually', '0 0 1 1 *'],
  ['05 02 * * *', '5 2 * * *'],
  ['1,1,0-2 0 * * 0,7', '0-2 0 * * 0'],
  ['0 0 * * fri-sun', '0 0 * * 0,5,6'],
  ['0 0 * * Monday,tues,THU', '0 0 * * 1,2,4'],
  ['0 0 * * fril', '0 0 * * 5L'],
  ['0 0 l jul ?', '0 0 31 7 *'],
  ['0 0 */1 * 1', '0 0 * * 1'],
  ['*/60 * * * *', '@hourly'],
  ['0 0 30 2 MON', '0 0 * 2 MON'],
])('cron %j fires as %j does', (cron, plain) => {
  expect(firesOf({ cron, timezone: 'UTC' })).toEqual(firesOf({ cron: plain, timezone: 'UTC' }));
});

test.each([
  [{}, 'cron: is required'],
  [{ ...daily, every: '1h' }, 'every: cannot be given together with cron'],
  [{ cron: '@daily' }, 'timezone: is required with cron'],
  [{ every: '1h', skipDates: ['2027-12-25'] }, 'timezone: is required with skipDates'],
  [{ ...daily, anchor: 'schedule' }, 'anchor: applies only with every'],
  [{ every: '1h', dstGap: 'skip' }, 'dstGap: applies only with cron'],
  [{ ...daily, dstRepeat: 'second' }, 'dstRepeat: must be one of auto, first, both'],
  [{ every: '999ms' }, 'every: "999ms" is outside 1s to 3660d'],
  [{ ...daily, maxRuns: 0 }, 'maxRuns: must be a whole number from 1'],
  [{ ...daily, count: 1001 }, 'count: must be a whole number from 1 to 1000'],
  [{ ...daily, skipDates: ['2027-02-29'] }, 'skipDates.0: must be a date that exists'],
  [{ ...daily, skipDates: Array(1001).fill(0) }, 'skipDates: has 1001 dates: the limit is 1000'],
  [{ ...daily, startAt: '2027-02-01T00:00:00Z', endAt: '2027-01-01T00:00:00Z' }, 'is before startAt'],
  [{ ...daily, startAt: '2027-01-01T08:00:00Z', endAt: '2027-01-02T06:00:00Z' }, 'endAt: can never fire'],
  [{ ...daily, cron: '30 2 * 3 SUN#2', dstGap: 'skip' }, 'dstGap: can never fire'],
])('timing %# is refused', (body, message) => {
  expect(problems(body)).toEqual([expect.stringContaining(message)]);
});

test.each([
  [
    { timezone: 'utc', dstGap: 'SKIP', cron: '0 0 * 2 1#5' },
    { cron: '0 0 * 2 1#5', timezone: 'UTC', dstGap: 'skip', dstRepeat: 'auto' },
  ],
  [
    { startAt: '2027-01-01T01:00:00+01:00', every: ' 1 hour' },
    { every: '1 hour', anchor: 'schedule', startAt: '2027-01-01T00:00:00.000Z' },
  ],
])('%j is completed, in a fixed order, to a value that parses to itself', (body, timing) => {
  const parsed = previewSchema.parse(body);
  expect(JSON.stringify(timingOf(parsed))).toBe(JSON.stringify(timing));
  expect(previewSchema.parse(parsed)).toEqual(parsed);
});

test('enums read in any case are still enums in a JSON Schema', () => {
  const { properties } = z.toJSONSchema(previewSchema, { io: 'input' });
  expect(properties?.dstGap).toMatchObject({ enum: ['shift', 'skip'], description: expect.any(String) });
});

test('a preview gives offsets, and stops at maxRuns', () => {
  expect(preview(previewSchema.parse({ ...daily, after: '2026-03-07T00:00:00Z', maxRuns: 2 }), NOW)).toEqual({
    fires: ['2026-03-07T07:00:00.000Z', '2026-03-08T07:00:00.000Z'],
    offsets: [-300, -240],
    description: 'At 02:00 (America/New_York), for 2 runs',
  });
});

test('a previewed interval starts one interval on, or at startAt, and includes endAt', () => {
  expect(firesOf({ every: '90m', count: 1 })).toEqual(['2027-01-01T01:30:00.000Z']);
  expect(firesOf({ every: '1d', startAt: '2027-02-01T00:00:00Z', endAt: '2027-02-02T00:00:00Z' })).toEqual([
    '2027-02-01T00:00:00.000Z',
    '2027-02-02T00:00:00.000Z',
  ]);
});

test('the calendar ends with the year 9999', () => {
  expect(firesOf({ cron: '@yearly', timezone: 'UTC', after: '9998-06-01T00:00:00Z' })).toEqual([
    '9999-01-01T00:00:00.000Z',
  ]);
});

test.each([
  ['* * * * * *', 1, 365 * 86_400],
  ['*/7 * 9-17 * * MON-FRI', 1, 261 * 9 * 60 * 9],
  ['30 2 * * *', 400, 146_097],
  ['0 0 29 2 *', 400, 97],
])('%j is counted exactly over %i years', (cron, years, count) => {
  expect(calendarOf({ ...daily, cron }, 0).count(NOW, Date.UTC(2027 + years, 0, 1))).toBe(count);
});

test.each([
  [{ every: '1h' }, 'Every hour'],
  [{ every: 'PT90M', anchor: 'completion' as const }, '1 hour and 30 minutes after each run ends'],
  [{ cron: '*/2 * * * * *', timezone: 'UTC' }, 'Every 2 seconds (UTC)'],
  [
    { ...daily, skipDates: ['2027-12-25'], spread: '5m' },
    'At 02:00 (America/New_York), except on 1 date, delayed by up to 5m',
  ],
])('%j is described as %j', (timing, description) => {
  expect(describeTiming(timing)).toBe(description);
});

test.each([
  [{ every: '59s' }, true],
  [{ every: '1m' }, false],
  [{ cron: '0,30 0 0 1 1 *' }, true],
  [{ cron: '30 * * * * *' }, false],
])('whether %j can fire twice in a minute is %j', (timing, expected) => {
  expect(isSubMinute(timing)).toBe(expected);
});

test('spread places similar keys evenly below its value', () => {
  const perMinute = Array(5).fill(0);
  for (let n = 0; n < 5000; n++) perMinute[Math.floor(spreadOffsetMs({ spread: '5m' }, `a-${n}`) / 60_000)]++;
  expect(perMinute.map((count) => Math.abs(count - 1000) < 100)).toEqual(Array(5).fill(true));
  expect(spreadOffsetMs(daily, 'a-1')).toBe(0);
});

test("a key's spread offset is the same in every release", () => {
  // SHA-256 of "abc" starts with ba7816bf.
  expect(spreadOffsetMs({ spread: '1h' }, 'abc')).toBe(Math.floor((0xba7816bf / 2 ** 32) * 3_600_000));
});
