import type { Definition } from '../schedule-definition';
import type { ScheduleState } from './state';

/** A schedule that has never been saved. */
export function blankState(tenantId: string, scheduleId: string): ScheduleState {
  return {
    format: 1,
    tenantId,
    scheduleId,
    deleted: true,
    createdAt: 0,
    updatedAt: 0,
    revision: 0,
    versions: {},
    version: 0,
    digest: '',
    pause: null,
    cursorAt: 0,
    anchoredAt: null,
    canceledAt: null,
    admitted: 0,
    sequence: 0,
    staged: null,
    open: [],
    owed: [],
    backfills: [],
    checkAt: 0,
    timeline: [],
    timelineFromAt: 0,
    periodAfterAt: 0,
    periodFirstAt: null,
    recent: [],
    lastDurationMs: 0,
    succeededSequence: 0,
    dispatchedSequence: 0,
    overdueAt: null,
  };
}

/** A new schedule in the place of a blank or deleted one. It takes over only the runs that are still open. */
export function incarnation(
  old: ScheduleState,
  definition: Definition,
  digest: string,
  now: number,
): ScheduleState {
  const createdAt = Math.max(now, old.createdAt + 1);
  // Counting on from the clock keeps run ids apart from those of an earlier workflow with this id.
  const sequence = Math.max(old.sequence + 1, createdAt);
  return {
    ...blankState(old.tenantId, old.scheduleId),
    deleted: false,
    createdAt,
    digest,
    version: 1,
    versions: { 1: { definition, originAt: now } },
    cursorAt: now,
    timelineFromAt: now,
    sequence,
    succeededSequence: sequence,
    dispatchedSequence: sequence,
    open: old.open.map((run) => ({ ...run, lane: 'live', inherited: true })),
  };
}
