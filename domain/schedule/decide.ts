import { LATEST_INDEXED_AT } from '../instant';
import { applyBackfillCommand } from './backfill';
import { applyChange, foregoneReply } from './changes';
import type { Change, Command, Reply } from './command';
import { clearDeleted, nextToClear } from './deletion';
import { dispatch } from './dispatch';
import { carry, isCheckDue, noteEnded, planCheck } from './endings';
import { allowsOverlap, isAnchored, offsetMs, pendingFireAt } from './fires';
import { judge } from './misfire';
import { turnsOnOpenRuns } from './overlap';
import { type Decision, LOOK_AGAIN_MS, lookAgain, type News, type Plan, wakeBy } from './plan';
import { answerRepeat, applyRunCommand, overlapOfRequest } from './run-request';
import { headerOf } from './snapshot';
import { confirmAt, settleStaged, stageNext } from './staging';
import type { ScheduleState } from './state';
import { dropUnusedVersions } from './versions';

function isChange(command: Command): command is Change {
  return ['put', 'pause', 'resume', 'delete'].includes(command.type);
}

/** The answer to a command that need not wait for anything, because it will change nothing. */
function answerAtOnce(state: ScheduleState, command: Command): Reply | undefined {
  if (isChange(command)) return foregoneReply(state.deleted ? undefined : headerOf(state), command);
  if (state.deleted) return { refused: 'not_found' };
  return command.type === 'run' ? answerRepeat(state, command) : undefined;
}

function unstages(state: ScheduleState, command: Command | undefined): boolean {
  if (!state.staged || !command || command.type === 'cancelBackfill') return false;
  return isChange(command) || !allowsOverlap(state);
}

function nextDueAt(state: ScheduleState): number {
  const fireAt = pendingFireAt(state);
  return fireAt === undefined ? Infinity : fireAt + offsetMs(state);
}

/** Whether something would now be skipped, refused or cancelled because a run is open. */
function turnsOnBlockers(state: ScheduleState, { now, command }: News): boolean {
  if (state.deleted || state.open.length === 0) return false;
  if (command?.type === 'run' && overlapOfRequest(state, command) === 'FORBID') return true;
  return turnsOnOpenRuns(state) && nextDueAt(state) <= now;
}

/** A resume can judge fires, and an anchor depends on when a run ended. */
function changeTurnsOnRuns(state: ScheduleState, command: Command | undefined): boolean {
  if (state.deleted || !command || !isChange(command) || command.type === 'delete') return false;
  return isAnchored(state) || (!!state.pause && turnsOnOpenRuns(state));
}

/** The runs to look at before `decide`, whose state cannot be taken on trust. */
export function runsToSight(state: ScheduleState, news: News): string[] {
  const { now, command, checkAll, ended } = news;
  const { staged, open } = state;
  const sightsAll = checkAll || changeTurnsOnRuns(state, command) || turnsOnBlockers(state, news);
  const runs = sightsAll ? open : isCheckDue(state, now) ? open.filter(({ carried }) => carried) : [];
  const sightsStaged = staged && (checkAll || now >= staged.dueAt);
  const cleared = nextToClear(state, command?.type === 'delete');
  const ids = [...new Set([...runs, ...cleared, ...(sightsStaged ? [staged] : [])])].map(({ id }) => id);
  return ids.filter((id) => !ended.some((run) => run.id === id));
}

/** Judges and starts what is due. False if that has to wait for a run to settle. */
function settleDue(plan: Plan, news: News): boolean {
  const { state, now } = plan;
  if (state.staged && now >= state.staged.dueAt) return false;
  // After an outage a blocker may have ended, and only its own last task has yet to run.
  if (turnsOnBlockers(state, news) && state.open.every(({ id }) => plan.sightings[id]?.unsettled)) {
    lookAgain(plan, nextDueAt(state));
    return false;
  }
  if (!state.staged && !state.deleted) judge(plan);
  dispatch(plan);
  return true;
}

function apply(plan: Plan, command: Command): Reply {
  if (isChange(command)) return applyChange(plan, command);
  return command.type === 'run' ? applyRunCommand(plan, command) : applyBackfillCommand(plan, command);
}

/**
 * All that a schedule does, as one pure step: from its state and the news to its next state, the runs
 * to start, the messages to send and the time to wake. It can be called at any time, any number of times.
 */
export function decide(before: ScheduleState, news: News, sightings: Plan['sightings']): Decision {
  const plan: Plan = { state: { ...before }, now: news.now, sightings, starts: [], messages: [] };
  for (const run of news.ended) noteEnded(plan, run);
  for (const [id, sighting] of Object.entries(sightings)) {
    if (sighting?.ended) noteEnded(plan, { id, ...sighting.ended });
  }
  if (news.unwatched) carry(plan, news.unwatched);
  clearDeleted(plan);

  plan.reply = news.command && answerAtOnce(plan.state, news.command);
  const command = plan.reply ? undefined : news.command;
  settleStaged(plan, unstages(plan.state, command));
  let isSettled = settleDue(plan, { ...news, command });
  if (command && isSettled && !unstages(plan.state, command)) {
    plan.reply = apply(plan, command);
    isSettled = settleDue(plan, { ...news, command: undefined });
  }

  // A caller is waiting, however long the run has held things up.
  if (!isSettled && command && !plan.reply) wakeBy(plan, plan.now + LOOK_AGAIN_MS);

  // Staging between the commands of a crowd would only be withdrawn again by the next.
  if (isSettled && !(plan.reply && news.crowded)) stageNext(plan);
  planCheck(plan);

  const { state, starts, messages, reply, wakeAt } = plan;
  const fireAt = pendingFireAt(state);
  state.overdueAt = fireAt === undefined ? null : Math.min(confirmAt(state, fireAt), LATEST_INDEXED_AT);
  dropUnusedVersions(state);
  return { state, starts, messages, reply, wakeAt };
}
