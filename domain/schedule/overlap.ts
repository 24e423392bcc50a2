import { current, fireFollowing, firstOf, runsLeft } from './fires';
import { cancelOpen, type Plan } from './plan';
import { record } from './starts';
import type { Fires, OpenRun, Owed, ScheduleState } from './state';
import { countAdmitted } from './timeline';

/** Only gaps, edits and merged runs add a range, so this takes a long stall that is also often interrupted. */
const MAX_OWED_RANGES = 200;

function continues(state: ScheduleState, last: Owed, due: Owed): boolean {
  const arePlain = [last, due].every(({ merged, replaces }) => !merged && replaces === undefined);
  const areAlike = last.version === due.version && last.lane === due.lane;
  return arePlain && areAlike && fireFollowing(state, last) === due.firstAt;
}

/** Adds fires to those that will run, as far as `maxRuns` allows. */
export function owe(plan: Plan, fires: Owed): void {
  const { state } = plan;
  const due = fires.merged ? fires : firstOf(state, fires, runsLeft(state));
  const last = state.owed.at(-1);
  if (last && continues(state, last, due)) {
    state.owed = state.owed.with(-1, { ...last, lastAt: due.lastAt, count: last.count + due.count });
  } else if (state.owed.length < MAX_OWED_RANGES) {
    state.owed = [...state.owed, due];
  } else {
    return record(plan, fires, { state: 'MISSED', reason: 'backlog_full' });
  }
  countAdmitted(state, due.merged ? 1 : due.count, due.lastAt);
}

/**
 * The open runs that a live fire is skipped for, or replaces. It waits for a catch-up or a backfill,
 * and for a fire that had to wait for one, unless runs take longer than the gap between fires:
 * they would overlap with no backlog at all, and waiting for them would never end.
 */
function blockersOf({ state, now }: Plan, due: Fires): OpenRun[] {
  if (state.owed.some(({ lane }) => lane === 'catchUp')) return [];
  return state.open.filter(({ lane, openedAt }) => {
    if (lane !== 'waited') return lane === 'live';
    const gapMs = (fireFollowing(state, due) ?? Infinity) - due.lastAt;
    return Math.max(state.lastDurationMs, now - openedAt) >= gapMs;
  });
}

function replace(plan: Plan, due: Owed, blockers: OpenRun[], blockedBy: string): void {
  const { state } = plan;
  cancelOpen(plan, blockers, 'replaced');
  for (const waiting of state.owed.filter(({ replaces }) => replaces !== undefined)) {
    record(plan, waiting, { state: 'SKIPPED_OVERLAP', reason: 'replaced', blockedBy: waiting.replaces });
    state.owed = state.owed.filter((owed) => owed !== waiting);
    state.admitted -= 1;
  }
  owe(plan, { ...due, replaces: blockedBy });
}

/** Whether open runs can change what becomes of a fire, and not only when it starts. */
export function turnsOnOpenRuns(state: ScheduleState): boolean {
  const { overlap } = current(state).definition;
  return overlap === 'FORBID' || overlap === 'REPLACE';
}

/** Applies the overlap policy to fires that the misfire policy lets run. */
export function applyOverlap(plan: Plan, due: Owed): void {
  const { state } = plan;
  if (due.lane === 'catchUp' || !turnsOnOpenRuns(state)) return owe(plan, due);

  const blockers = blockersOf(plan, due);
  const blockedBy = blockers[0]?.id;
  if (blockedBy === undefined) {
    const waits = state.open.length > 0 || state.owed.length > 0;
    owe(plan, { ...due, lane: waits ? 'waited' : 'live' });
  } else if (current(state).definition.overlap === 'FORBID') {
    record(plan, due, { state: 'SKIPPED_OVERLAP', reason: 'overlap', blockedBy });
  } else {
    replace(plan, due, blockers, blockedBy);
  }
}
