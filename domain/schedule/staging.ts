import { stableFraction } from '../calendar/spread';
import { durationMs } from '../duration';
import { WITHDRAWAL_MARGIN_MS } from '../hand-off';
import { enqueueAtOf, leadMs } from '../run/lead';
import { allowsOverlap, current, fireAfter, keyOf, offsetMs, oneFire, pendingFireAt } from './fires';
import { pass } from './misfire';
import { lookAgain, MAX_OPEN_RUNS, type Plan, send, wakeBy } from './plan';
import { startOf } from './starts';
import type { ScheduleState, Staged } from './state';
import { countAdmitted } from './timeline';

const MIN_CONFIRM_MS = 20_000;
const MAX_CONFIRM_MS = 180_000;

/** A fire is stale when the next is due, or the misfire window is over. The last fire has no gap to a next. */
function limitsOf(state: ScheduleState, fireAt: number): { dueAt: number; staleAt: number; gapMs: number } {
  const offset = offsetMs(state);
  const windowEndAt = fireAt + durationMs(current(state).definition.misfire.window);
  const nextAt = fireAfter(state, fireAt);
  return {
    dueAt: fireAt + offset,
    staleAt: Math.min(nextAt ?? Infinity, windowEndAt) + offset,
    gapMs: (nextAt ?? fireAt) - fireAt,
  };
}

/**
 * When the schedule looks at a staged run that has not ended by itself. That is well before the run
 * expires, and well after the instant, when most runs are over and the largest herd has gone out. It
 * differs by key, or the looks of a herd would be a herd themselves.
 */
export function confirmAt(state: ScheduleState, fireAt: number): number {
  const { dueAt, staleAt } = limitsOf(state, fireAt);
  const latestMs = Math.min(MAX_CONFIRM_MS, (staleAt - dueAt) / 2);
  const spreadMs = Math.max(0, Math.min(latestMs / 2, latestMs - MIN_CONFIRM_MS));
  return dueAt + Math.round(latestMs - spreadMs * stableFraction(`${keyOf(state)}~confirm`));
}

/** The staged run goes ahead: its fire is judged, and it is an open run like any other. */
export function promote(state: ScheduleState, staged: Staged): void {
  const { dueAt, expiresAt, withdrawing, ...run } = staged;
  state.staged = null;
  pass(state, run.scheduledAt);
  state.open = [...state.open, { ...run, openedAt: dueAt }];
  state.dispatchedSequence = state.sequence;
  countAdmitted(state, 1, run.scheduledAt);
}

function withdraw(plan: Plan, staged: Staged, why: 'ahead' | 'expired'): void {
  if (staged.withdrawing === why) return;
  const beforeAt = why === 'ahead' ? staged.dueAt - WITHDRAWAL_MARGIN_MS : undefined;
  send(plan, staged.id, { type: 'withdraw', beforeAt });
  plan.state.staged = { ...staged, withdrawing: why };
}

/** Past its instant. The run itself never judges a fire: it is told to go on, or to withdraw. */
function judgeStaged(plan: Plan, staged: Staged): void {
  const { state, now } = plan;
  const { started, committed, unsettled } = plan.sightings[staged.id] ?? {};
  if (!started && !committed) {
    const hasExpired = staged.withdrawing === 'expired' || now >= (staged.expiresAt ?? Infinity);
    if (hasExpired) withdraw(plan, staged, 'expired');
    // A delivered signal is not an obeyed one: the run may yet answer that it has withdrawn.
    if (hasExpired) return lookAgain(plan, staged.expiresAt ?? now);
    if (staged.withdrawing && unsettled) return lookAgain(plan, staged.dueAt);
    if (staged.expiresAt !== undefined) send(plan, staged.id, { type: 'go' });
  }
  const isBehind = now >= (fireAfter(state, staged.scheduledAt) ?? Infinity) + offsetMs(state);
  // Seen only when the next fire is due, it is the first run of a catch-up.
  const catchesUp = isBehind && current(state).definition.misfire.policy === 'RUN_ALL';
  promote(state, catchesUp ? { ...staged, lane: 'catchUp' } : staged);
}

/** Moves the staged run, if there is one, towards being open or withdrawn. */
export function settleStaged(plan: Plan, isInTheWay: boolean): void {
  const { state, now } = plan;
  const { staged } = state;
  if (!staged) return;
  if (now >= staged.dueAt) return judgeStaged(plan, staged);
  // A new tz database can move the fire.
  const mustGo = isInTheWay || pendingFireAt(state) !== staged.scheduledAt;
  if (mustGo && now < staged.dueAt - WITHDRAWAL_MARGIN_MS && !staged.withdrawing)
    withdraw(plan, staged, 'ahead');
  wakeBy(plan, mustGo || staged.withdrawing ? staged.dueAt : confirmAt(state, staged.scheduledAt));
}

/** Nothing that happens without a command can keep the next fire from running. */
function isCertain(state: ScheduleState): boolean {
  if (state.owed.length > 0 || state.canceledAt !== null) return false;
  if (allowsOverlap(state)) return state.open.length < MAX_OPEN_RUNS;
  return state.open.length === 0 && !state.backfills.some(({ left }) => left);
}

/** Starts the next fire's run ahead of time if it is certain and near, and otherwise says when to look again. */
export function stageNext(plan: Plan): void {
  const { state, now } = plan;
  const fireAt = pendingFireAt(state);
  if (state.staged || fireAt === undefined) return;
  const { dueAt, staleAt, gapMs } = limitsOf(state, fireAt);
  const stageAt = isCertain(state) ? dueAt - leadMs(keyOf(state), gapMs) : dueAt;
  if (now < stageAt || now >= dueAt) return wakeBy(plan, stageAt);

  const { id, input } = startOf(plan, oneFire(state.version, fireAt));
  const expiresAt = current(state).definition.misfire.policy === 'RUN_ALL' ? undefined : staleAt;
  plan.starts.push({
    id,
    input: { ...input, enqueueAt: enqueueAtOf(input.template, now, dueAt), expiresAt },
  });
  state.staged = {
    id,
    trigger: 'SCHEDULE',
    lane: 'live',
    scheduledAt: fireAt,
    openedAt: now,
    dueAt,
    expiresAt,
  };
  wakeBy(plan, confirmAt(state, fireAt));
}
