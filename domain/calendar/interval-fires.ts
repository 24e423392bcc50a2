import { DAY_MS } from '../duration';
import type { Series } from './series';
import { midnightOf } from './wall-clock';
import type { TableZone } from './zone';

/** `firstAt` and every `everyMs` after it, in elapsed time. The zone only says which local date it is. */
export function intervalFires(
  firstAt: number,
  everyMs: number,
  zone: TableZone,
  skippedMidnights: ReadonlySet<number>,
): Series {
  const stepsBefore = (at: number): number => Math.max(Math.ceil((at - firstAt) / everyMs), 0);
  const stepFrom = (at: number): number => firstAt + stepsBefore(at) * everyMs;
  const stepsIn = (fromAt: number, untilAt: number): number =>
    Math.max(stepsBefore(untilAt) - stepsBefore(fromAt), 0);

  /** A clock change can split a local date in two, so each period near it is asked for its share. */
  function stepsOnDate(midnightAt: number, fromAt: number, untilAt: number): number {
    let count = 0;
    const nearFromAt = Math.max(fromAt, midnightAt - DAY_MS);
    const nearUntilAt = Math.min(untilAt, midnightAt + 2 * DAY_MS);
    for (const { startAt, endAt, offsetMs } of zone.periodsIn(nearFromAt, nearUntilAt)) {
      const dayAt = midnightAt - offsetMs;
      count += stepsIn(Math.max(fromAt, startAt, dayAt), Math.min(untilAt, endAt, dayAt + DAY_MS));
    }
    return count;
  }

  return {
    first(fromAt, untilAt) {
      for (let at = stepFrom(fromAt); at < untilAt;) {
        if (skippedMidnights.size === 0) return at;
        const { offsetMs, endAt } = zone.periodAt(at);
        const midnightAt = midnightOf(at + offsetMs);
        if (!skippedMidnights.has(midnightAt)) return at;
        at = stepFrom(Math.min(midnightAt + DAY_MS - offsetMs, endAt));
      }
      return undefined;
    },
    count(fromAt, untilAt) {
      let count = stepsIn(fromAt, untilAt);
      for (const midnightAt of skippedMidnights) count -= stepsOnDate(midnightAt, fromAt, untilAt);
      return count;
    },
  };
}
