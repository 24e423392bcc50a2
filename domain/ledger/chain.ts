import { completionFireAt } from '../calendar/calendar';
import { durationMs } from '../duration';
import type { Period } from '../schedule/state';
import { type Entry, isCanceledAhead } from './entry';

/** Where the next fire is to be found, and the instant to report if it is not. */
interface Link {
  at: number;
  earliestAt: number;
  latestAt: number;
}

const UNKNOWN: Link = { at: Infinity, earliestAt: -Infinity, latestAt: Infinity };

function exactly(at: number): Link {
  return { at, earliestAt: at, latestAt: at };
}

/**
 * Only a run that ends by a worker's word tells its schedule the very instant that its record shows.
 * After any other end there is some slack, but less than the whole interval that a lost run leaves.
 */
function linkAfter({ timing }: Period, { state, reason, scheduledAt, endedAt }: Entry): Link {
  if (endedAt === undefined) return exactly(Infinity);
  if (reason === 'terminated') return UNKNOWN;
  const at = completionFireAt(timing, Math.max(endedAt, scheduledAt)) ?? Infinity;
  if ((state === 'SUCCEEDED' || state === 'FAILED') && endedAt >= scheduledAt) return exactly(at);
  return { at, earliestAt: -Infinity, latestAt: at + durationMs(timing.every ?? '') - 1 };
}

/**
 * The fires of a completion-anchored period: `firstAt`, then one after the end of each run. A fire with
 * no record has no end, so the chain is taken up again at the next record. `entries` are in order.
 */
export function chainOf(period: Period, entries: Entry[]): number[] {
  const fires: number[] = [];
  let link = period.firstAt === undefined ? UNKNOWN : exactly(period.firstAt);
  for (const entry of entries) {
    const { scheduledAt } = entry;
    if (scheduledAt < link.earliestAt || scheduledAt === fires.at(-1)) continue;
    if (scheduledAt > link.latestAt) fires.push(link.at);
    fires.push(scheduledAt);
    const mayBeNoFire = isCanceledAhead(entry) && scheduledAt !== link.at;
    link = mayBeNoFire ? UNKNOWN : linkAfter(period, entry);
  }
  return link.at <= period.throughAt ? [...fires, link.at] : fires;
}
