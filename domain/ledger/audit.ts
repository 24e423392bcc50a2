import type { Audit } from '../api/audit';
import { toInstant } from '../instant';
import type { Period, ScheduleState } from '../schedule/state';
import { activePeriods } from '../schedule/timeline';
import { type Entry, entryOfOwed } from './entry';
import { instantsIn, type Span, tally } from './tally';

const MAX_UNACCOUNTED = 1000;
/** A fire that its schedule has not judged this long after it should have is no longer waiting. */
const OVERDUE_GRACE_MS = 60_000;

export interface Findings extends Pick<Audit, 'fires' | 'accounted' | 'waiting' | 'unaccounted' | 'states'> {
  /** Where the unaccounted fires are. */
  gaps: Span[];
}

/** A completion-anchored period whose first fire is before the span: its chain starts at the run before the span. */
export function beginsMidChain({ firstAt = Infinity, throughAt }: Period, { afterAt }: Span): boolean {
  return firstAt <= afterAt && afterAt < throughAt;
}

/** The fires of a schedule's timeline against `records`, which must have been read after `state`. */
export function auditOf(state: ScheduleState, records: Entry[], span: Span, now: number): Findings {
  const periods = activePeriods(state, now).map((period) =>
    beginsMidChain(period, span) ? { ...period, firstAt: undefined } : period,
  );
  const { fires, states, gaps } = tally(periods, [...records, ...state.owed.map(entryOfOwed)], span);
  const isOverdue = now > (state.overdueAt ?? Infinity) + OVERDUE_GRACE_MS;
  const judgedAt = isOverdue ? Infinity : state.cursorAt;
  const countOf = ({ afterAt, throughAt }: Span): number => fires.count(afterAt, throughAt);
  const lost = gaps
    .map(({ afterAt, throughAt }) => ({ afterAt, throughAt: Math.min(throughAt, judgedAt) }))
    .filter((gap) => gap.afterAt < gap.throughAt && countOf(gap) > 0);

  const { WAITING, ...recorded } = states;
  const count = countOf(span);
  const accounted = lost.reduce((rest, gap) => rest - countOf(gap), count);
  return {
    fires: count,
    accounted,
    waiting: Object.values(recorded).reduce((rest, fires) => rest - fires, accounted),
    unaccounted: instantsIn(fires, lost, MAX_UNACCOUNTED).map(toInstant),
    states: recorded,
    gaps: lost,
  };
}
