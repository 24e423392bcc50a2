import { type Calendar, calendarOf } from '../calendar/calendar';
import type { Period } from '../schedule/state';
import { chainOf } from './chain';
import type { Entry } from './entry';

export type ExpectedFires = Pick<Calendar, 'next' | 'count'>;

/** The index of the first item that is after `at`. */
function indexAfter<T>(sorted: T[], at: number, instantOf: (item: T) => number): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (instantOf(sorted[middle] as T) > at) high = middle;
    else low = middle + 1;
  }
  return low;
}

function firesOfPeriod(period: Period, entries: Entry[]): ExpectedFires {
  if (period.timing.anchor !== 'completion') return calendarOf(period.timing, period.originAt);
  const bounds = [period.afterAt, period.throughAt];
  const chain = chainOf(period, entries.slice(...bounds.map((at) => indexAfter(entries, at, scheduledAtOf))));
  const passed = (at: number): number => indexAfter(chain, at, Number);
  return { next: (at) => chain[passed(at)], count: (at, throughAt) => passed(throughAt) - passed(at) };
}

function scheduledAtOf({ scheduledAt }: Entry): number {
  return scheduledAt;
}

/** The fires of all the periods as one calendar. Both lists are in order; only a completion anchor reads `entries`. */
export function expectedFires(periods: Period[], entries: Entry[]): ExpectedFires {
  const parts = periods.map((period) => ({ period, fires: firesOfPeriod(period, entries) }));
  const indexAt = (at: number): number => indexAfter(periods, at, ({ throughAt }) => throughAt);
  return {
    next(afterAt) {
      for (let index = indexAt(afterAt), part; (part = parts[index]); index += 1) {
        const at = part.fires.next(Math.max(afterAt, part.period.afterAt));
        if (at !== undefined && at <= part.period.throughAt) return at;
      }
      return undefined;
    },
    count(afterAt, throughAt) {
      let count = 0;
      for (let index = indexAt(afterAt), part; (part = parts[index]); index += 1) {
        const fromAt = Math.max(afterAt, part.period.afterAt);
        if (fromAt >= throughAt) break;
        count += part.fires.count(fromAt, Math.min(throughAt, part.period.throughAt));
      }
      return count;
    },
  };
}
