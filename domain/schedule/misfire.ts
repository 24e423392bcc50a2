import { durationMs } from '../duration';
import { current, firesIn, isAnchored, isFiring, offsetMs, oneFire, pendingFireAt, splitAt } from './fires';
import { applyOverlap, owe } from './overlap';
import type { Plan } from './plan';
import { record } from './starts';
import type { Fires, ScheduleState } from './state';
import { anchorFrom } from './timeline';

/** Under `RUN_ALL`, a lone fire seen within this of its instant is live, and meets the overlap policy. */
const ON_TIME_MS = 10_000;

/** Moves the cursor over one fire, which is accounted for in some other way. */
export function pass(state: ScheduleState, fireAt: number): void {
  state.cursorAt = Math.max(state.cursorAt, fireAt);
  state.anchoredAt = null;
}

function takeThrough(state: ScheduleState, throughAt: number): Fires[] {
  const firstAt = pendingFireAt(state);
  if (firstAt === undefined || firstAt > throughAt) return [];
  const { version, cursorAt } = state;
  const fires = isAnchored(state) ? oneFire(version, firstAt) : firesIn(state, version, cursorAt, throughAt);
  pass(state, fires?.lastAt ?? firstAt);
  return fires ? [fires] : [];
}

/**
 * Moves the cursor over the fires up to `throughAt`, and returns those that have no record yet. A fire that
 * the tenant cancelled has one, and an edit may since have put other fires before it.
 */
function takeFires({ state }: Plan, throughAt: number): Fires[] {
  const { canceledAt } = state;
  if (canceledAt === null || canceledAt > throughAt || !isFiring(state)) return takeThrough(state, throughAt);
  const earlier = takeThrough(state, canceledAt - 1);
  if (takeThrough(state, canceledAt).length > 0) anchorFrom(state, canceledAt);
  state.canceledAt = null;
  return [...earlier, ...takeThrough(state, throughAt)];
}

function applyMisfire(plan: Plan, due: Fires): void {
  const { state } = plan;
  const { policy, window } = current(state).definition.misfire;
  const horizonAt = plan.now - offsetMs(state);
  const tooOldAt = horizonAt - durationMs(window);
  const lastMissedAt = policy === 'SKIP' ? Math.max(tooOldAt, due.lastAt - 1) : tooOldAt;
  const [missed, kept] = splitAt(state, due, lastMissedAt);
  if (missed) {
    record(plan, missed, {
      state: 'MISSED',
      reason: missed.lastAt <= tooOldAt ? 'outside_window' : 'superseded',
    });
  }
  if (!kept) return;
  if (policy !== 'RUN_ALL') return applyOverlap(plan, { ...kept, lane: 'live', merged: kept.count > 1 });
  const isLive = due.count === 1 && horizonAt - kept.lastAt <= ON_TIME_MS;
  applyOverlap(plan, { ...kept, lane: isLive ? 'live' : 'catchUp' });
}

/** Judges, once and for good, every fire that is due. */
export function judge(plan: Plan, throughAt = plan.now - offsetMs(plan.state)): void {
  for (const due of takeFires(plan, throughAt)) {
    if (isFiring(plan.state)) applyMisfire(plan, due);
    anchorFrom(plan.state, plan.now);
  }
}

/** Before the timing changes or stops: a fire that is past but still waits out its spread stays owed. */
export function oweSpreadFires(plan: Plan): void {
  for (const fires of takeFires(plan, plan.now)) {
    if (isFiring(plan.state)) owe(plan, { ...fires, lane: 'live' });
  }
}
