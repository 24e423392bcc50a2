import { jsonBytes } from '../payload';
import { startBackfillRun } from './backfill';
import { allowsOverlap, offsetMs, oneFire, withoutFirst } from './fires';
import { amendOpen, MAX_OPEN_RUNS, type Plan, send, wakeBy } from './plan';
import { open, startOf } from './starts';
import type { ScheduleState } from './state';

/** One decision is one entry of history and one workflow task, so it starts only so much. */
const MAX_STARTS = 20;
const MAX_START_BYTES = 256 * 1024;

function hasRoom(state: ScheduleState): boolean {
  if (allowsOverlap(state)) return state.open.length < MAX_OPEN_RUNS;
  return state.open.length === 0 && !state.staged;
}

function isFull({ starts }: Plan): boolean {
  return starts.length >= MAX_STARTS || (starts.length > 0 && jsonBytes(starts) > MAX_START_BYTES);
}

function startOwed(plan: Plan): void {
  const { state, now } = plan;
  for (let [owed] = state.owed; owed && hasRoom(state); [owed] = state.owed) {
    const fires = owed.merged ? owed : oneFire(owed.version, owed.firstAt);
    const dueAt = fires.lastAt + offsetMs(state, owed.version);
    if (dueAt > now || isFull(plan)) return wakeBy(plan, Math.max(dueAt, now));
    const rest = owed.merged ? undefined : withoutFirst(state, owed);
    state.owed = rest ? state.owed.with(0, rest) : state.owed.slice(1);
    open(plan, startOf(plan, fires), owed.lane);
  }
}

/** Starts what has waited, as far as there is room: a requested run, then owed fires, then a backfill. */
export function dispatch(plan: Plan): void {
  const { state } = plan;
  const [first] = state.open;
  // Runs that were allowed to begin beside a held one are waited for too, unless the schedule allows that.
  if (first?.held && !first.canceling && (allowsOverlap(state) || state.open.every(({ held }) => held))) {
    send(plan, first.id, { type: 'go' });
    amendOpen(plan, first.id, { held: undefined, openedAt: plan.now });
  }
  if (state.deleted) return;
  if (!state.pause) startOwed(plan);
  if (hasRoom(state)) startBackfillRun(plan);
}
