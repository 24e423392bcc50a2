import type { Period } from '../schedule/state';
import { type Entry, firstAtOf, isCanceledAhead } from './entry';
import { type ExpectedFires, expectedFires } from './expected-fires';

/** `afterAt` is excluded. */
export interface Span {
  afterAt: number;
  throughAt: number;
}

/** A schedule's history set against its fires. */
export interface Tally {
  fires: ExpectedFires;
  /** How many fires each state accounts for. No fire is counted twice. */
  states: Partial<Record<Entry['state'], number>>;
  /** Spans with fires and no entry, in order. */
  gaps: Span[];
  /** Entries for a fire that an earlier entry has. */
  repeats: Entry[];
  /** Entries whose instant is no fire, or whose `covers` is not exactly a run of fires. */
  strays: Entry[];
}

const ALL_TIME: Span = { afterAt: -Infinity, throughAt: Infinity };

function isExact(fires: ExpectedFires, { scheduledAt, covers }: Entry): boolean {
  const isFire = (at: number): boolean => fires.next(at - 1) === at;
  if (!isFire(scheduledAt)) return false;
  return !covers || (isFire(covers.firstAt) && fires.count(covers.firstAt - 1, scheduledAt) === covers.count);
}

/**
 * Walks the entries once and asks the calendar to count what lies under and between them, so an entry
 * that covers a year of seconds costs little more than one that covers two. `periods` are in order.
 */
export function tally(periods: Period[], entries: Entry[], span = ALL_TIME): Tally {
  const sorted = entries.toSorted((a, b) => firstAtOf(a) - firstAtOf(b));
  const fires = expectedFires(periods, sorted);
  const result: Tally = { fires, states: {}, gaps: [], repeats: [], strays: [] };
  let settledAt = span.afterAt;
  const noteGap = (throughAt: number): void => {
    const fireAt = fires.next(settledAt);
    if (fireAt !== undefined && fireAt <= throughAt) result.gaps.push({ afterAt: settledAt, throughAt });
  };

  for (const entry of sorted) {
    const [firstAt, lastAt] = [firstAtOf(entry), entry.scheduledAt];
    if (lastAt <= span.afterAt || firstAt > span.throughAt) continue;
    const isWhole = firstAt > span.afterAt && lastAt <= span.throughAt;
    const isSound = isWhole && isExact(fires, entry);
    if (isWhole && !isSound) {
      if (!isCanceledAhead(entry)) result.strays.push(entry);
      if (!entry.covers) continue;
    }
    if (isSound && firstAt <= settledAt) result.repeats.push(entry);

    const [afterAt, throughAt] = [Math.max(firstAt - 1, settledAt), Math.min(lastAt, span.throughAt)];
    if (throughAt <= afterAt) continue;
    noteGap(afterAt);
    const count =
      isSound && firstAt > settledAt ? (entry.covers?.count ?? 1) : fires.count(afterAt, throughAt);
    result.states[entry.state] = (result.states[entry.state] ?? 0) + count;
    settledAt = throughAt;
  }
  noteGap(span.throughAt);
  return result;
}

/** The first `limit` fires of the spans. */
export function instantsIn(fires: ExpectedFires, spans: Span[], limit: number): number[] {
  const instants: number[] = [];
  for (const { afterAt, throughAt } of spans) {
    for (let at = fires.next(afterAt); at !== undefined && at <= throughAt; at = fires.next(at)) {
      if (instants.length >= limit) return instants;
      instants.push(at);
    }
  }
  return instants;
}
