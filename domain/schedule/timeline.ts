import { completionFireAt } from '../calendar/calendar';
import { timingOf } from '../calendar/timing';
import { jsonBytes } from '../payload';
import { current, fireAfter, isAnchored, isFiring, runsLeft } from './fires';
import type { Period, ScheduleState } from './state';

const MAX_PERIODS = 200;
const MAX_TIMELINE_BYTES = 64 * 1024;

/** The current timing's span up to `throughAt`, unless it has no fire. */
export function periodThrough(state: ScheduleState, throughAt: number): Period | undefined {
  const { definition, originAt } = current(state);
  const afterAt = state.periodAfterAt;
  const firstAt = isAnchored(state) ? (state.periodFirstAt ?? undefined) : undefined;
  const fireAt = isAnchored(state) ? firstAt : fireAfter(state, afterAt);
  if (fireAt === undefined || fireAt > throughAt) return undefined;
  return { timing: timingOf(definition), originAt, afterAt, throughAt, firstAt };
}

export function beginPeriod(state: ScheduleState, afterAt: number): void {
  state.periodAfterAt = afterAt;
  state.periodFirstAt = state.anchoredAt;
}

/** Moves the current timing's span into the timeline, and drops the oldest past its bounds. */
export function endPeriod(state: ScheduleState, throughAt: number): void {
  const period = periodThrough(state, throughAt);
  beginPeriod(state, throughAt);
  if (!period) return;
  const timeline = [...state.timeline, period];
  while (timeline.length > MAX_PERIODS || jsonBytes(timeline) > MAX_TIMELINE_BYTES) {
    state.timelineFromAt = (timeline.shift()?.throughAt ?? throughAt) + 1;
  }
  state.timeline = timeline;
}

/** Every span in which the schedule was due to fire, up to `throughAt`: what an audit counts fires from. */
export function activePeriods(state: ScheduleState, throughAt: number): Period[] {
  const period = isFiring(state) ? periodThrough(state, throughAt) : undefined;
  return period ? [...state.timeline, period] : state.timeline;
}

/** Counts scheduled runs against `maxRuns`. The timeline ends with the last one that it allows. */
export function countAdmitted(state: ScheduleState, runs: number, lastAt: number): void {
  state.admitted += runs;
  if (runsLeft(state) <= 0) endPeriod(state, lastAt);
}

export function hasScheduledRun(state: ScheduleState): boolean {
  return state.owed.length > 0 || state.open.some((run) => run.trigger === 'SCHEDULE' && !run.inherited);
}

/** Gives a completion-anchored interval its next fire, once nothing is left of the last one. */
export function anchorFrom(state: ScheduleState, endedAt: number): void {
  if (state.deleted || !isAnchored(state) || state.anchoredAt !== null || hasScheduledRun(state)) return;
  const { definition } = current(state);
  const at = completionFireAt(definition, endedAt);
  const isAhead = at === undefined || at > state.cursorAt;
  state.anchoredAt = (isAhead ? at : completionFireAt(definition, state.cursorAt)) ?? null;
  state.periodFirstAt ??= state.anchoredAt;
}
