import fc from 'fast-check';
import { tz } from 'moment-timezone';

// Jest's sandbox makes each look-up of a global slow, and the model makes millions.
const { Date } = globalThis;

export const MINUTE = 60_000;
export const DAY = 1440 * MINUTE;

/** A cron field as it is written, beside what it means. The product's parser has no part in it. */
export interface ModelField {
  text: string;
  has(value: number, date: Date): boolean;
}

export const ANY: ModelField = { text: '*', has: () => true };

export function range(from: number, to: number, step = 1, text = `${from}-${to}/${step}`): ModelField {
  return { text, has: (value) => value >= from && value <= to && (value - from) % step === 0 };
}

export function listOf(items: ModelField[]): ModelField {
  return {
    text: items.map((item) => item.text).join(','),
    has: (value, date) => items.some((item) => item.has(value, date)),
  };
}

export function items(min: number, max: number) {
  const value = fc.integer({ min, max });
  const step = fc.integer({ min: 2, max: Math.min(max, 30) });
  return fc.noBias(
    fc.oneof(
      value.map((n) => range(n, n, 1, `${n}`)),
      fc.tuple(value, value).map((ends) => range(Math.min(...ends), Math.max(...ends))),
      fc.tuple(value, value, step).map(([a, b, by]) => range(Math.min(a, b), Math.max(a, b), by)),
      fc.tuple(value, step).map(([from, by]) => range(from, max, by, `${from}/${by}`)),
      step.map((by) => range(min, max, by, `*/${by}`)),
    ),
  );
}

export function field(item: fc.Arbitrary<ModelField>, anyWeight: number) {
  return fc.oneof(
    { weight: anyWeight, arbitrary: fc.constant(ANY) },
    { weight: 2, arbitrary: fc.array(item, { minLength: 1, maxLength: 3 }).map(listOf) },
  );
}

function isInAnotherMonth(date: Date, daysAhead: number) {
  return new Date(date.getTime() + daysAhead * DAY).getUTCMonth() !== date.getUTCMonth();
}

const lastDay: ModelField = { text: 'L', has: (_, date) => isInAnotherMonth(date, 1) };

const relativeWeekday = fc
  .tuple(fc.integer({ min: 0, max: 7 }), fc.integer({ min: 0, max: 5 }))
  .map(([weekday, week]): ModelField => ({
    text: week === 0 ? `${weekday}L` : `${weekday}#${week}`,
    has: (value, date) =>
      value === weekday &&
      (week === 0
        ? isInAnotherMonth(date, 7)
        : !isInAnotherMonth(date, -7 * (week - 1)) && isInAnotherMonth(date, -7 * week)),
  }));

export function dayFields(anyWeight: number) {
  return fc
    .tuple(
      field(fc.oneof(items(1, 31), fc.constant(lastDay)), anyWeight),
      field(items(1, 12), anyWeight * 2),
      field(fc.oneof(items(0, 7), relativeWeekday), anyWeight),
    )
    .map(([day, month, weekday]) => ({
      text: `${day.text} ${month.text} ${weekday.text}`,
      has(date: Date) {
        const byDate = day.has(date.getUTCDate(), date);
        const byWeekday = weekday.has(date.getUTCDay(), date) || weekday.has(date.getUTCDay() || 7, date);
        const byDay = day === ANY || weekday === ANY ? byDate && byWeekday : byDate || byWeekday;
        return byDay && month.has(date.getUTCMonth() + 1, date);
      },
    }));
}

export function localAt(timezone: string, at: number) {
  return at - tz.zone(timezone)!.utcOffset(at) * MINUTE;
}

export function dateOf(at: number) {
  return new Date(at).toISOString().slice(0, 10);
}

/** Every clock change since 1973, when the last offset with seconds had gone. */
export function clockChanges(timezone: string) {
  const { untils, offsets } = tz.zone(timezone)!;
  return untils
    .map((at, index) => ({ at, jumpMinutes: offsets[index]! - offsets[index + 1]! }))
    .filter(({ at, jumpMinutes }) => jumpMinutes && at > Date.UTC(1973, 0) && at < Date.UTC(2499, 0));
}

export interface ModelCron {
  matches(local: Date): boolean;
  seconds: number[];
  firesInGap: boolean;
  firesTwice: boolean;
}

/** Watches a zone's clock, minute by minute. It must start outside a repeat. */
export function watchClock(cron: ModelCron, timezone: string, fromAt: number, untilAt: number) {
  const fires = new Set<number>();
  const zone = tz.zone(timezone)!;
  let latestShown = localAt(timezone, fromAt - MINUTE);
  for (let at = fromAt; at < untilAt; at += MINUTE) {
    const shown = at - zone.utcOffset(at) * MINUTE;
    for (let jumped = latestShown + MINUTE; jumped < shown; jumped += MINUTE) {
      if (cron.firesInGap && cron.matches(new Date(jumped))) fires.add(at);
    }
    if ((shown > latestShown || cron.firesTwice) && cron.matches(new Date(shown))) {
      for (const second of cron.seconds) fires.add(at + second * 1000);
    }
    if (shown > latestShown) latestShown = shown;
  }
  return [...fires];
}
