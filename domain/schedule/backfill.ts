import { durationMs } from '../duration';
import type { EndedState } from '../run/run';
import type { BackfillCommand, Reply } from './command';
import { current, firesIn, isAnchored, oneFire, withoutFirst } from './fires';
import { cancelOpen, type Plan } from './plan';
import { idempotencyKeyOf, open, startOf } from './starts';
import type { Backfill, ScheduleState } from './state';
import { addVersion, refuseAnotherVersion } from './versions';

const MAX_ACTIVE = 10;
const MAX_KEPT = 30;
/** A caller's "now" may be this far ahead of ours. */
const CLOCK_SKEW_MS = 5000;

function isActive({ left, openRunId }: Backfill): boolean {
  return left !== undefined || openRunId !== undefined;
}

function amend(state: ScheduleState, backfill: Backfill, change: Partial<Backfill>): Backfill {
  const amended = { ...backfill, ...change };
  state.backfills = state.backfills.map((each) => (each === backfill ? amended : each));
  return amended;
}

/** An interval with no `startAt` has its grid drawn back over the range, as a cron's calendar is. */
function versionReaching(state: ScheduleState, fromAt: number): number {
  const { definition, originAt } = current(state);
  if (definition.every === undefined || definition.startAt !== undefined || fromAt > originAt)
    return state.version;
  const everyMs = durationMs(definition.every);
  const steps = Math.floor((originAt - fromAt) / everyMs) + 1;
  return addVersion(state, { definition, originAt: originAt - steps * everyMs });
}

function addBackfill({ state, now }: Plan, id: string, fromAt: number, toAt: number): Reply {
  if (isAnchored(state)) return { refused: 'no_calendar' };
  if (toAt > now + CLOCK_SKEW_MS) return { refused: 'not_past' };
  if (state.backfills.filter(isActive).length >= MAX_ACTIVE) {
    return { refused: 'too_many_backfills', limit: MAX_ACTIVE };
  }
  const refusal = refuseAnotherVersion(state, current(state).definition);
  if (refusal) return refusal;

  const left = firesIn(state, versionReaching(state, fromAt), fromAt - 1, Math.min(toAt - 1, now));
  const backfill = {
    id,
    fromAt,
    toAt,
    createdAt: now,
    count: left?.count ?? 0,
    succeeded: 0,
    failed: 0,
    left,
  };
  const dropped =
    state.backfills.length >= MAX_KEPT ? state.backfills.find((each) => !isActive(each)) : undefined;
  state.backfills = [...state.backfills.filter((each) => each !== dropped), backfill];
  return { backfill };
}

export function applyBackfillCommand(plan: Plan, command: BackfillCommand): Reply {
  const { state } = plan;
  const backfill = state.backfills.find(({ id }) => id === command.id);
  if (command.type === 'backfill') {
    return backfill ? { backfill } : addBackfill(plan, command.id, command.fromAt, command.toAt);
  }
  if (!backfill) return { refused: 'not_found' };
  if (!isActive(backfill)) return { backfill };
  const runs = state.open.filter(({ id }) => id === backfill.openRunId);
  cancelOpen(plan, runs, 'canceled');
  return { backfill: amend(state, backfill, { left: undefined, canceled: true }) };
}

/** One run at a time, under any overlap policy: that keeps them in order, and cannot flood a queue. */
export function startBackfillRun(plan: Plan): void {
  const { state, now } = plan;
  const backfill = state.backfills.find(isActive);
  if (!backfill?.left || backfill.openRunId !== undefined) return;
  const { version, firstAt } = backfill.left;
  const start = startOf(plan, oneFire(version, firstAt), {
    trigger: 'BACKFILL',
    dueAt: Math.max(now, firstAt),
    idempotencyKey: idempotencyKeyOf(state, firstAt, backfill.id),
    backfillId: backfill.id,
  });
  open(plan, start, 'catchUp');
  amend(state, backfill, { left: withoutFirst(state, backfill.left), openRunId: start.id });
}

export function countBackfillRun(state: ScheduleState, runId: string, outcome: EndedState): void {
  const backfill = state.backfills.find(({ openRunId }) => openRunId === runId);
  if (!backfill) return;
  const counter = outcome === 'SUCCEEDED' ? 'succeeded' : 'failed';
  amend(state, backfill, { [counter]: backfill[counter] + 1, openRunId: undefined });
}
