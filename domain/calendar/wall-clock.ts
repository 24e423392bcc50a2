import { DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS } from '../duration';
import { matchesDay, type CronExpression } from './cron-expression';
import type { Series } from './series';

function countBelow(values: number[], limit: number): number {
  const index = values.findIndex((value) => value >= limit);
  return index < 0 ? values.length : index;
}

/** How many of a day's matches come before this time of day. */
function matchesBefore({ hour, minute, second }: CronExpression, timeMs: number): number {
  const hours = Math.floor(timeMs / HOUR_MS);
  const minutes = Math.floor((timeMs % HOUR_MS) / MINUTE_MS);
  const perMinute = second.values.length;
  let count = countBelow(hour.values, hours) * minute.values.length * perMinute;
  if (!hour.values.includes(hours)) return count;
  count += countBelow(minute.values, minutes) * perMinute;
  if (!minute.values.includes(minutes)) return count;
  return count + countBelow(second.values, (timeMs % MINUTE_MS) / SECOND_MS);
}

/** The time of day of a day's match with this index, if it has so many. */
function timeOfMatch({ hour, minute, second }: CronExpression, index: number): number | undefined {
  const minuteIndex = Math.floor(index / second.values.length);
  const hours = hour.values[Math.floor(minuteIndex / minute.values.length)];
  if (hours === undefined) return undefined;
  const minutes = minute.values[minuteIndex % minute.values.length]!;
  return hours * HOUR_MS + minutes * MINUTE_MS + second.values[index % second.values.length]! * SECOND_MS;
}

/** The first midnight of a matching day, from the midnight `dayAt` on. */
function matchingDayAt(cron: CronExpression, dayAt: number, untilAt: number): number | undefined {
  while (dayAt < untilAt) {
    const date = new Date(dayAt);
    const [month, firstDay, firstWeekday] = [date.getUTCMonth() + 1, date.getUTCDate(), date.getUTCDay()];
    const nextMonthAt = date.setUTCMonth(month, 1);
    if (cron.month.values.includes(month)) {
      const monthLength = firstDay - 1 + (nextMonthAt - dayAt) / DAY_MS;
      for (let ahead = 0; firstDay + ahead <= monthLength && dayAt + ahead * DAY_MS < untilAt; ahead++) {
        if (matchesDay(cron, firstDay + ahead, (firstWeekday + ahead) % 7, monthLength)) {
          return dayAt + ahead * DAY_MS;
        }
      }
    }
    dayAt = nextMonthAt;
  }
  return undefined;
}

export function midnightOf(wallAt: number): number {
  return Math.floor(wallAt / DAY_MS) * DAY_MS;
}

/**
 * An expression's matches on a clock that never changes: local times, written as if they were UTC.
 * The work grows with the days in a range, not with its matches.
 */
export function wallClockMatches(cron: CronExpression, skippedMidnights: ReadonlySet<number>): Series {
  function dayFrom(midnightAt: number, untilAt: number): number | undefined {
    let dayAt = matchingDayAt(cron, midnightAt, untilAt);
    while (dayAt !== undefined && skippedMidnights.has(dayAt)) {
      dayAt = matchingDayAt(cron, dayAt + DAY_MS, untilAt);
    }
    return dayAt;
  }

  return {
    first(fromAt, untilAt) {
      let dayAt = dayFrom(midnightOf(fromAt), untilAt);
      for (; dayAt !== undefined; dayAt = dayFrom(dayAt + DAY_MS, untilAt)) {
        const timeMs = timeOfMatch(cron, matchesBefore(cron, Math.max(fromAt - dayAt, 0)));
        if (timeMs !== undefined) return dayAt + timeMs < untilAt ? dayAt + timeMs : undefined;
      }
      return undefined;
    },
    count(fromAt, untilAt) {
      let count = 0;
      let dayAt = fromAt < untilAt ? dayFrom(midnightOf(fromAt), untilAt) : undefined;
      for (; dayAt !== undefined; dayAt = dayFrom(dayAt + DAY_MS, untilAt)) {
        count += matchesBefore(cron, Math.min(untilAt - dayAt, DAY_MS));
        count -= matchesBefore(cron, Math.max(fromAt - dayAt, 0));
      }
      return count;
    },
  };
}
