import { DateTime } from 'luxon';
import { tz } from 'moment-timezone';
import { calendarOf } from '../../../domain/calendar/calendar';
import { offsetMinutesAt, TZ_VERSION, zoneOf } from '../../../domain/calendar/zone';
import { timezoneSchema } from '../../../domain/calendar/zone-name';

test.each([
  ['utc', 'UTC'],
  [' america/new_york ', 'America/New_York'],
  ['ASIA/CALCUTTA', 'Asia/Calcutta'],
  ['us/eastern', 'US/Eastern'],
  ['america/argentina/buenos_aires', 'America/Argentina/Buenos_Aires'],
  ['etc/utc', 'Etc/UTC'],
])('zone %j is stored as %s', (input, name) => {
  expect(timezoneSchema.parse(input)).toBe(name);
});

test.each([
  ['EST', 'did you mean "America/New_York"'],
  ['EST5EDT', 'did you mean "America/New_York"'],
  ['pst', 'did you mean "America/Los_Angeles"'],
  ['BST', 'did you mean "Europe/London"'],
  ['CET', '"Europe/Paris" or "Europe/Berlin"'],
  ['IST', '"Asia/Kolkata" or "Asia/Jerusalem" or "Europe/Dublin"'],
  ['GMT', '"UTC" or "Europe/London"'],
  ['Japan', 'did you mean "Asia/Tokyo"'],
  ['Eastern Standard Time', 'did you mean "America/New_York"'],
  ['America/New York', 'did you mean "America/New_York"'],
  ['Amercia/New_Yrok', 'did you mean "America/New_York"'],
  ['America/São_Paulo', 'did you mean "America/Sao_Paulo"'],
  ['Asia/Berlin', 'did you mean "Europe/Berlin"'],
  ['london', 'did you mean "Europe/London"'],
  ['+05:30', 'is an offset'],
  ['UTC-5', 'is an offset'],
  ['local', 'depends on the machine'],
  ['Mars/Olympus_Mons', 'such as "America/New_York"'],
  ['__proto__', 'is not an IANA'],
  ['', 'such as "America/New_York"'],
  ['x'.repeat(65), 'at most 64 characters'],
  [5, 'must be an IANA zone'],
])('zone %j is refused: %s', (input, message) => {
  expect(timezoneSchema.safeParse(input).error?.issues).toMatchObject([
    { message: expect.stringContaining(message) },
  ]);
});

test('rules come from the pinned table, through luxon too', () => {
  const at = Date.UTC(2027, 0, 15, 12);
  expect(TZ_VERSION >= '2026f').toBe(true);
  expect(offsetMinutesAt('America/Vancouver', at)).toBe(-420);
  expect(offsetMinutesAt('UTC', at)).toBe(0);
  const local = DateTime.fromMillis(at, { zone: zoneOf('America/New_York') });
  expect(local.toFormat('HH:mm ZZ ZZZZ z')).toBe('07:00 -05:00 EST America/New_York');
});

test("past the table's end, every zone goes on as the table's last years do", () => {
  for (const name of tz.names()) {
    const listed = tz.zone(name)!.untils.filter((at) => at > Date.UTC(2495, 0) && at < Infinity);
    const derived = [...zoneOf(name).periodsIn(Date.UTC(2495, 0), Date.UTC(2500, 0))].slice(1);
    expect([name, derived.map((period) => period.startAt)]).toEqual([name, listed]);
  }
});

test.each([2494, 2495, 2499, 2500, 2895, 5000, 9999])('New York still has its gap in %i', (year) => {
  const sunday = calendarOf({ cron: '30 2 * 3 SUN#2', timezone: 'America/New_York' }, 0);
  const day = 8 + ((7 - new Date(Date.UTC(year, 2, 8)).getUTCDay()) % 7);
  expect(sunday.next(Date.UTC(year, 0))).toBe(Date.UTC(year, 2, day, 7));
});
