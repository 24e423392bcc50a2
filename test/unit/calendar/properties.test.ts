import fc from 'fast-check';
import { tz } from 'moment-timezone';
import { calendarOf, completionFireAt, type Calendar } from '../../../domain/calendar/calendar';
import { cronSchema } from '../../../domain/calendar/cron-expression';
import { describeTiming } from '../../../domain/calendar/describe';
import { toInstant } from '../../../domain/instant';
import { clockChanges, dateOf, DAY, dayFields, field, items, localAt, MINUTE, watchClock } from './model';

const seed = 20270104;
const upTo = (length: number) => Array.from({ length }, (_, index) => index);
const ZONES = tz.names().filter((name) => name.includes('/'));

/** Walks the whole range with `next`, then asks about parts of it that end on, before and after fires. */
function expectAgreement(calendar: Calendar, fires: number[], fromAt: number, untilAt: number, near: number) {
  const walked: number[] = [];
  for (let at = calendar.next(fromAt - 1); at !== undefined && at < untilAt; at = calendar.next(at)) {
    if (walked.push(at) > fires.length) break;
  }
  expect(walked.join()).toBe(fires.join());

  const index = fires.findIndex((at) => at >= near);
  const edges = [near, near + 20 * MINUTE, fires[0], fires[index - 1], fires[index], fires.at(-1)]
    .filter((at) => at !== undefined)
    .flatMap((at) => [at - 1, at])
    .concat(fromAt - 1, untilAt - 1);
  const pairs = edges.flatMap((afterAt) => edges.map((throughAt) => [afterAt, throughAt] as const));
  const passed = new Map(edges.map((edge) => [edge, fires.filter((at) => at <= edge).length]));
  const expected = pairs.map(([afterAt, throughAt]) => {
    const count = Math.max(passed.get(throughAt)! - passed.get(afterAt)!, 0);
    return [count, count > 0 ? fires[passed.get(throughAt)! - 1] : undefined];
  });
  expect(pairs.map((pair) => [calendar.count(...pair), calendar.last(...pair)]).join(';')).toBe(
    expected.join(';'),
  );
}

const nearMs = fc.integer({ min: -DAY, max: DAY });
const rarely = <T>(arbitrary: fc.Arbitrary<T>) =>
  fc.oneof({ weight: 4, arbitrary: fc.constant(undefined) }, arbitrary);
const limits = fc.record({
  startMs: rarely(nearMs),
  endMs: rarely(nearMs),
  skipDays: rarely(fc.subarray([-1, 0, 1])),
});

function limitsNear(
  at: number,
  { startMs, endMs, skipDays }: typeof limits extends fc.Arbitrary<infer T> ? T : never,
) {
  return {
    timing: {
      startAt: startMs === undefined ? undefined : toInstant(at + startMs),
      endAt: endMs === undefined ? undefined : toInstant(at + endMs),
      skipDates: skipDays?.map((days) => dateOf(at + days * DAY)),
    },
    allows: (fireAt: number) => fireAt >= at + (startMs ?? -Infinity) && fireAt <= at + (endMs ?? Infinity),
  };
}

const crons = fc
  .record({
    seconds: fc.constantFrom([0], [0], [30], [0, 59]),
    minute: field(items(0, 59), 1),
    hour: field(items(0, 23), 2),
    days: dayFields(12),
    dstGap: fc.constantFrom('shift', 'skip'),
    dstRepeat: fc.constantFrom('auto', 'first', 'both'),
    limits,
  })
  .map((parts) => ({
    ...parts,
    cron: `${parts.seconds} ${parts.minute.text} ${parts.hour.text} ${parts.days.text}`,
  }))
  .filter(({ cron }) => cronSchema.safeParse(cron).success);

function cronPropertyAt(timezone: string, instants: number[]) {
  return fc.property(fc.noBias(fc.constantFrom(...instants)), crons, (changeAt, parts) => {
    const { cron, seconds, minute, hour, days, dstGap, dstRepeat } = parts;
    const { timing, allows } = limitsNear(changeAt, parts.limits);
    const allHours = upTo(24).every((value) => hour.has(value, new Date(0)));
    const model = {
      seconds,
      firesInGap: dstGap === 'shift',
      firesTwice: dstRepeat === 'auto' ? allHours : dstRepeat === 'both',
      matches: (local: Date) =>
        minute.has(local.getUTCMinutes(), local) &&
        hour.has(local.getUTCHours(), local) &&
        days.has(local) &&
        !timing.skipDates?.includes(dateOf(local.getTime())),
    };
    const [fromAt, untilAt] = [changeAt - DAY, changeAt + DAY];
    const fires = watchClock(model, timezone, fromAt, untilAt).filter(allows);
    const calendar = calendarOf({ cron, timezone, dstGap, dstRepeat, ...timing }, 0);
    expectAgreement(calendar, fires, fromAt, untilAt, changeAt);
  });
}

/** One clock change for each size of jump and local time of day that the tz database has. */
const KINDS_OF_CHANGE = [
  ...new Map(
    ZONES.flatMap((timezone) =>
      clockChanges(timezone).map(
        ({ at, jumpMinutes }) => [`${jumpMinutes} ${localAt(timezone, at) % DAY}`, { timezone, at }] as const,
      ),
    ),
  ).values(),
];

test('cron fires agree with a watched clock in every zone', () => {
  expect(ZONES.length).toBeGreaterThan(500);
  ZONES.forEach((timezone, index) => {
    const changes = clockChanges(timezone).map(({ at }) => at);
    fc.assert(cronPropertyAt(timezone, [Date.UTC(2028, 1, 29), ...changes]), {
      unbiased: true,
      seed: seed + index,
      numRuns: 1,
    });
  });
});

test('cron fires agree with a watched clock at every kind of clock change', () => {
  expect(KINDS_OF_CHANGE.length).toBeGreaterThan(50);
  KINDS_OF_CHANGE.forEach(({ timezone, at }, index) => {
    fc.assert(cronPropertyAt(timezone, [at]), { unbiased: true, seed: seed + index, numRuns: 8 });
  });
});

test('day fields agree with a walk over eight years, in any century', () => {
  const property = fc.property(dayFields(1), fc.integer({ min: 1600, max: 9990 }), (days, year) => {
    const cron = `0 0 ${days.text}`;
    const dayAts = upTo(8 * 366).map((day) => Date.UTC(year, 0, 1 + day));
    const fires = dayAts.filter((at) => days.has(new Date(at)));
    if (!cronSchema.safeParse(cron).success) return void expect(fires).toEqual([]);
    const timing = { cron, timezone: 'UTC' };
    expectAgreement(calendarOf(timing, 0), fires, dayAts[0]!, dayAts.at(-1)! + 1, dayAts[1000]!);
    expect(describeTiming(timing)).toMatch(/^At 00:00(?!.*(undefined|NaN|null))/);
  });
  fc.assert(property, { seed, numRuns: 60 });
});

const intervals = fc.record({
  change: fc.noBias(fc.constantFrom(...KINDS_OF_CHANGE)),
  everyMs: fc.oneof(fc.integer({ min: 5 * MINUTE, max: DAY }), fc.constant(15 * MINUTE)),
  originMs: fc.oneof(nearMs, fc.constant(-DAY)),
  limits,
});

test('interval fires agree with stepping along the grid', () => {
  const property = fc.property(intervals, ({ change: { timezone, at }, everyMs, originMs, limits }) => {
    const { timing, allows } = limitsNear(at, limits);
    const firstAt = at + (limits.startMs ?? originMs + everyMs);
    const fires = upTo(Math.ceil((at + 3 * DAY - firstAt) / everyMs))
      .map((step) => firstAt + step * everyMs)
      .filter((fireAt) => allows(fireAt) && !timing.skipDates?.includes(dateOf(localAt(timezone, fireAt))));
    const calendar = calendarOf({ every: `${everyMs}ms`, timezone, ...timing }, at + originMs);
    expectAgreement(calendar, fires, at - 3 * DAY, at + 3 * DAY, at);
  });
  fc.assert(property, { seed, numRuns: 1000 });
});

test('the fire after a completion agrees with stepping past skipped dates', () => {
  const property = fc.property(intervals, ({ change: { timezone, at }, everyMs, originMs, limits }) => {
    const { timing, allows } = limitsNear(at, limits);
    let fireAt = at + Math.max(originMs + everyMs, limits.startMs ?? -Infinity);
    while (timing.skipDates?.includes(dateOf(localAt(timezone, fireAt)))) fireAt += everyMs;
    expect(completionFireAt({ every: `${everyMs}ms`, timezone, ...timing }, at + originMs)).toBe(
      allows(fireAt) ? fireAt : undefined,
    );
  });
  fc.assert(property, { seed, numRuns: 1000 });
});
