import { durationMs } from '../duration';
import { EARLIEST_AT, LATEST_AT } from '../instant';
import { cronFires } from './cron-fires';
import { intervalFires } from './interval-fires';
import { lastOf, type Series } from './series';
import type { Timing } from './timing';
import { zoneOf } from './zone';

/** A schedule's fires. Every number is in milliseconds since the epoch. */
export interface Calendar {
  /** The first fire strictly after `afterAt`. */
  next(afterAt: number): number | undefined;
  /** The number of fires in (afterAt, throughAt]. */
  count(afterAt: number, throughAt: number): number;
  /** The newest fire in (afterAt, throughAt]. */
  last(afterAt: number, throughAt: number): number | undefined;
}

const NO_DATES: ReadonlySet<number> = new Set();

function firesOf(timing: Timing, gridAt: number | undefined, originAt: number): Series {
  const zone = zoneOf(timing.timezone ?? 'UTC');
  const skippedMidnights = timing.skipDates ? new Set(timing.skipDates.map(Date.parse)) : NO_DATES;
  if (timing.cron !== undefined) return cronFires(timing.cron, timing, zone, skippedMidnights);
  const everyMs = intervalMs(timing);
  return intervalFires(gridAt ?? originAt + everyMs, everyMs, zone, skippedMidnights);
}

function intervalMs({ every }: Timing): number {
  if (every === undefined) throw new RangeError('The timing has no interval');
  return durationMs(every);
}

/**
 * Honours `startAt` and `endAt` (both included), `skipDates` and the clock-change rules, but not `maxRuns`
 * or `spread`. An interval's first fire is `startAt`, else one interval after `originAt`. With the anchor
 * `completion`, these are the fires that there would be if runs took no time.
 */
export function calendarOf(timing: Timing, originAt: number): Calendar {
  const startAt = timing.startAt === undefined ? undefined : Date.parse(timing.startAt);
  const endAt = timing.endAt === undefined ? LATEST_AT : Date.parse(timing.endAt);
  const fires = firesOf(timing, startAt, originAt);
  const from = (afterAt: number): number => Math.max(Math.floor(afterAt) + 1, startAt ?? EARLIEST_AT);
  const until = (throughAt: number): number => Math.min(Math.floor(throughAt), endAt) + 1;
  return {
    next: (afterAt) => fires.first(from(afterAt), endAt + 1),
    count: (afterAt, throughAt) => fires.count(from(afterAt), until(throughAt)),
    last: (afterAt, throughAt) => lastOf(fires, from(afterAt), until(throughAt)),
  };
}

/**
 * The fire that follows a run which ended at `endedAt`: one interval later or at `startAt`, whichever is
 * later, then moved past `skipDates` by whole intervals. There is none after `endAt`.
 */
export function completionFireAt(timing: Timing, endedAt: number): number | undefined {
  const { startAt, ...unstarted } = timing;
  const startsLater = startAt !== undefined && Date.parse(startAt) > endedAt + intervalMs(timing);
  return calendarOf(startsLater ? timing : unstarted, endedAt).next(endedAt);
}
