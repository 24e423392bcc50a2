import { parseCron } from './cron-expression';
import type { Series } from './series';
import type { Timing } from './timing';
import { wallClockMatches } from './wall-clock';
import type { Period, TableZone } from './zone';

/**
 * Turns an expression's local times into instants, one period of the zone at a time. Within a period that
 * is a subtraction, so both clock-change rules concern only a period's start.
 */
export function cronFires(
  expression: string,
  { dstGap, dstRepeat }: Pick<Timing, 'dstGap' | 'dstRepeat'>,
  zone: TableZone,
  skippedMidnights: ReadonlySet<number>,
): Series {
  const cron = parseCron(expression);
  const matches = wallClockMatches(cron, skippedMidnights);
  const firesTwice = dstRepeat === 'both' || (dstRepeat !== 'first' && cron.hour.values.length === 24);

  /** Whether the gap before this period holds a match, which then fires at the period's start. */
  function firesForGap({ startAt, offsetMs, jumpMs }: Period, fromAt: number): boolean {
    if (jumpMs <= 0 || dstGap === 'skip' || startAt < fromAt) return false;
    return matches.first(startAt + offsetMs - jumpMs, startAt + offsetMs) !== undefined;
  }

  /** The local times of a period that are in the range and have not fired in an earlier pass. */
  function localRange(period: Period, fromAt: number, untilAt: number): [number, number] {
    const repeatedMs = firesTwice ? 0 : Math.max(-period.jumpMs, 0);
    return [
      Math.max(fromAt, period.startAt + repeatedMs) + period.offsetMs,
      Math.min(untilAt, period.endAt) + period.offsetMs,
    ];
  }

  return {
    first(fromAt, untilAt) {
      for (const period of zone.periodsIn(fromAt, untilAt)) {
        if (firesForGap(period, fromAt)) return period.startAt;
        const localAt = matches.first(...localRange(period, fromAt, untilAt));
        if (localAt !== undefined) return localAt - period.offsetMs;
      }
      return undefined;
    },
    count(fromAt, untilAt) {
      let count = 0;
      for (const period of zone.periodsIn(fromAt, untilAt)) {
        // A match at the very start is one fire with the gap's.
        count += firesForGap(period, fromAt)
          ? 1 + matches.count(...localRange(period, period.startAt + 1, untilAt))
          : matches.count(...localRange(period, fromAt, untilAt));
      }
      return count;
    },
  };
}
