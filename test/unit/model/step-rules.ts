import { durationMs } from '../../../domain/duration';
import type { RunInput } from '../../../domain/run/input';
import type { Definition } from '../../../domain/schedule-definition';
import { fireAfter, offsetMs, pendingFireAt } from '../../../domain/schedule/fires';
import { LOOK_AGAIN_MS, MAX_LOOK_AGAIN_MS, MAX_OPEN_RUNS } from '../../../domain/schedule/plan';
import type { Step, World } from './world';

export function check(holds: unknown, complaint: string): asserts holds {
  if (!holds) throw new Error(complaint);
}

/** What the definition's policies, as the contract words them, have against a run or a record of a fire. */
export function objectionTo(input: RunInput, definition: Definition, world: World): string | undefined {
  const { overlap, misfire } = definition;
  const { reason, blockedBy = '' } = input.verdict ?? {};
  if (reason === 'outside_window' && world.now - input.identity.dueAt < durationMs(misfire.window))
    return 'missed inside the window';
  if (reason === 'superseded' && misfire.policy !== 'SKIP') return 'superseded, but not under SKIP';
  if (reason === 'replaced' && overlap !== 'REPLACE') return 'replaced, but not under REPLACE';
  if (reason === 'backlog_full') return 'missed for a backlog that is short';
  if (reason !== 'overlap') return undefined;
  const blocker = world.runs.get(blockedBy);
  if (overlap !== 'FORBID') return 'skipped, but not under FORBID';
  if (!blocker || blocker.end) return 'skipped for a run that has ended';
  const isInherited = world.state.open.some(({ id, inherited }) => id === blockedBy && inherited);
  return blocker.input.identity.trigger === 'BACKFILL' && !isInherited ? 'skipped for a backfill' : undefined;
}

/** Whatever has to happen next, the schedule will be awake for it, and it does not wake for nothing. */
export function checkLiveness({ news, sightings, decision }: Step): void {
  const { state, starts, reply, wakeAt = Infinity } = decision;
  const { now } = news;
  check(wakeAt > now || starts.length > 0, 'it wakes at once, having started nothing');
  if (state.deleted || wakeAt <= now + LOOK_AGAIN_MS || (reply && news.crowded)) return;
  const lateMs = now - (pendingFireAt(state) ?? Infinity) - offsetMs(state);
  const awaitsRun = Object.values(sightings).some((seen) => seen?.unsettled) || !!state.staged?.withdrawing;
  if (awaitsRun && (!news.command || reply) && wakeAt <= now + Math.min(lateMs / 2, MAX_LOOK_AGAIN_MS))
    return;

  const { staged, open, owed, pause, backfills } = state;
  const fireAt = staged ? fireAfter(state, staged.scheduledAt) : pendingFireAt(state);
  check(wakeAt <= (fireAt ?? Infinity) + offsetMs(state), 'it sleeps past a fire');
  check(!staged || wakeAt < (staged.expiresAt ?? Infinity), 'it sleeps until its staged run has expired');
  check(!news.command || reply || wakeAt < Infinity, 'it sleeps on a command');
  check(
    !open.every(({ held, canceling }) => held && !canceling) || open.length === 0,
    'all its runs are held',
  );
  check(wakeAt <= state.checkAt || !open.some(({ carried }) => carried), 'it never looks at a carried run');
  if (open.length > 0) return;
  const [next] = pause ? [] : owed;
  check(!next || wakeAt <= next.lastAt + offsetMs(state, next.version), 'it sleeps on a fire that it owes');
  check(!backfills.some(({ left }) => left), 'it sleeps on a backfill');
}

export function checkBounds({ decision: { state } }: Step): void {
  const { open, owed, backfills, versions, recent } = state;
  check(open.length <= MAX_OPEN_RUNS && recent.length <= 10, 'it keeps too many runs');
  check(Object.keys(versions).length <= 1 + owed.length + backfills.length, 'it keeps unused versions');
}
