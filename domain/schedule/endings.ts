import { countBackfillRun } from './backfill';
import { oneFire } from './fires';
import { amendOpen, type EndedRun, type Plan, send, wakeBy } from './plan';
import { promote } from './staging';
import { record, remember } from './starts';
import type { OpenRun, ScheduleState } from './state';
import { anchorFrom } from './timeline';

const CHECK_EVERY_MS = 30_000;

/** A run that was taken to have gone ahead has obeyed a withdrawal after all. It is not history, so its fire is owed. */
function oweAgain(plan: Plan, { scheduledAt }: OpenRun): void {
  const { state } = plan;
  const fire = oneFire(state.version, scheduledAt);
  if (state.deleted) record(plan, fire, { state: 'CANCELED', reason: 'schedule_deleted' });
  else state.owed = [{ ...fire, lane: 'live', merged: true }, ...state.owed];
}

/** News of a run that is not open, such as a second word of the same end, changes nothing. */
export function noteEnded(plan: Plan, { id, state: outcome, endedAt }: EndedRun): void {
  const { state } = plan;
  const { staged } = state;
  if (staged?.id === id) {
    if (outcome === 'WITHDRAWN') {
      state.staged = null;
      return;
    }
    if (outcome === 'CANCELED' && endedAt < staged.dueAt) {
      state.staged = null;
      state.canceledAt = staged.scheduledAt;
      return remember(state, { id, state: outcome, scheduledAt: staged.scheduledAt, endedAt });
    }
    promote(state, staged);
  }

  const run = state.open.find((open) => open.id === id);
  if (!run) return;
  state.open = state.open.filter((open) => open !== run);
  // A run that a deleted schedule left open counts for overlap, and for nothing else.
  if (run.inherited) return;
  if (outcome === 'WITHDRAWN') return oweAgain(plan, run);
  remember(state, { id, state: outcome, scheduledAt: run.scheduledAt, endedAt });
  state.lastDurationMs = endedAt - run.openedAt;
  if (outcome === 'SUCCEEDED') state.succeededSequence = state.sequence;
  if (run.trigger === 'BACKFILL') countBackfillRun(state, id, outcome);
  if (run.trigger === 'SCHEDULE') anchorFrom(state, endedAt);
}

/** Asks runs that are no longer children of the current workflow run to signal their end. Each is asked once. */
export function carry(plan: Plan, ids: string[]): void {
  const { state } = plan;
  for (const run of [state.staged, ...state.open]) {
    if (!run || run.carried || !ids.includes(run.id)) continue;
    send(plan, run.id, { type: 'reportEnd' });
    if (run === state.staged) state.staged = { ...state.staged, carried: true };
    else amendOpen(plan, run.id, { carried: true });
  }
}

export function isCheckDue(state: ScheduleState, now: number): boolean {
  return now >= state.checkAt && state.open.some(({ carried }) => carried);
}

/** A carried run that is terminated says nothing, so it is looked at for as long as it is open. */
export function planCheck(plan: Plan): void {
  const { state, now } = plan;
  if (!state.open.some(({ carried }) => carried)) return;
  if (now >= state.checkAt) state.checkAt = now + CHECK_EVERY_MS;
  wakeBy(plan, state.checkAt);
}
