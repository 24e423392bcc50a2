import { calendarOf } from '../calendar/calendar';
import { timingOf } from '../calendar/timing';
import { durationMs } from '../duration';
import type { Definition } from '../schedule-definition';
import type { Change, Refusal, Reply } from './command';
import { remove } from './deletion';
import { current, isAnchored, isFiring, runsLeft } from './fires';
import { incarnation } from './incarnation';
import { oweSpreadFires } from './misfire';
import { pause, resume } from './pause';
import type { Plan } from './plan';
import type { ScheduleHeader } from './snapshot';
import type { Period, ScheduleState } from './state';
import { anchorFrom, beginPeriod, endPeriod, hasScheduledRun, periodThrough } from './timeline';
import { addVersion, refuseAnotherPausedPeriod, refuseAnotherVersion } from './versions';

type Put = Extract<Change, { type: 'put' }>;

function changesNothing({ digest, pause }: ScheduleHeader, change: Change): boolean {
  if (change.type === 'delete') return false;
  if (change.type === 'resume') return !pause;
  if (change.type === 'pause') return !!pause && (change.note ?? pause.note) === pause.note;
  return change.digest === digest && (change.paused ?? !!pause) === !!pause;
}

/** The answer to a change that will change nothing. A schedule that does not exist has no header. */
export function foregoneReply(header: ScheduleHeader | undefined, change: Change): Reply | undefined {
  if (!header && change.type !== 'put') return { refused: 'not_found' };
  const matches = (tag: string): boolean => !!header && (tag === '*' || tag === header.etag);
  if (change.ifMatch && !change.ifMatch.some(matches)) return { refused: 'precondition_failed' };
  return header && changesNothing(header, change) ? {} : undefined;
}

export function hasSameGrid(before: Definition, after: Definition): boolean {
  if (before.every === undefined || after.every === undefined) return false;
  const hasSameStart = before.anchor === after.anchor && before.startAt === after.startAt;
  return hasSameStart && durationMs(before.every) === durationMs(after.every);
}

function firstAnchor(state: ScheduleState): void {
  const { definition, originAt } = current(state);
  const isFree = isAnchored(state) && !hasScheduledRun(state);
  state.anchoredAt = isFree ? (calendarOf(definition, originAt).next(state.cursorAt) ?? null) : null;
}

/** The fires that the current timing has had in this pause. A schedule that had used up its runs has had none. */
function pausedPeriod({ state, now }: Plan): Period | undefined {
  if (!state.pause || isAnchored(state) || runsLeft(state) <= 0) return undefined;
  return periodThrough(state, Math.max(state.cursorAt, now));
}

/** The old timing keeps every fire up to now, and the new one has none of them. */
function retime(plan: Plan, definition: Definition): void {
  const { state, now } = plan;
  const old = current(state);
  oweSpreadFires(plan);
  const changedAt = Math.max(state.cursorAt, now);
  const unowed = pausedPeriod(plan);
  if (isFiring(state)) endPeriod(state, changedAt);
  if (state.pause && unowed) state.pause = { ...state.pause, periods: [...state.pause.periods, unowed] };

  const keepsGrid = hasSameGrid(old.definition, definition);
  const { anchoredAt } = state;
  state.version = addVersion(state, { definition, originAt: keepsGrid ? old.originAt : changedAt });
  state.cursorAt = changedAt;
  if (keepsGrid && isAnchored(state)) {
    state.anchoredAt = null;
    anchorFrom(state, anchoredAt === null ? changedAt : anchoredAt - durationMs(definition.every ?? ''));
  } else {
    firstAnchor(state);
  }
  beginPeriod(state, changedAt);
}

function edit(plan: Plan, { definition, digest }: Put): Refusal | undefined {
  const { state } = plan;
  const { definition: old, originAt } = current(state);
  const isRetimed = JSON.stringify(timingOf(old)) !== JSON.stringify(timingOf(definition));
  const refusal =
    refuseAnotherVersion(state, definition) ??
    (isRetimed && pausedPeriod(plan) ? refuseAnotherPausedPeriod(state) : undefined);
  if (refusal) return refusal;
  if (isRetimed) retime(plan, definition);
  else state.version = addVersion(state, { definition, originAt });
  state.digest = digest;
  return undefined;
}

function put(plan: Plan, command: Put): Reply {
  const created = plan.state.deleted;
  if (created) {
    plan.state = incarnation(plan.state, command.definition, command.digest, plan.now);
    firstAnchor(plan.state);
    beginPeriod(plan.state, plan.state.cursorAt);
  } else if (command.digest !== plan.state.digest) {
    const refusal = edit(plan, command);
    if (refusal) return refusal;
  }
  if (command.paused === true) pause(plan);
  if (command.paused === false) resume(plan);
  return { created };
}

/** What was due has been settled, and no run is staged. */
export function applyChange(plan: Plan, change: Change): Reply {
  let reply: Reply = {};
  if (change.type === 'put') reply = put(plan, change);
  else if (change.type === 'pause') pause(plan, change.note);
  else if (change.type === 'resume') resume(plan, change.catchUp);
  else remove(plan);
  if (reply.refused) return reply;
  plan.state.revision += 1;
  plan.state.updatedAt = plan.now;
  return reply;
}
