import {
  allHandlersFinished,
  ApplicationFailure,
  CancellationScope,
  condition,
  makeContinueAsNewFunc,
  setHandler,
  upsertSearchAttributes,
  workflowInfo,
} from '@temporalio/workflow';
import type { Command, Reply } from '../domain/schedule/command';
import type { ScheduleState } from '../domain/schedule/state';
import { local } from './local-activities';
import { attributePairs, UNLISTED } from './messages/attributes';
import {
  BUSY,
  commandSchedule,
  runEnded,
  type ScheduleInput,
  type ScheduleMemo,
  scheduleState,
  type ScheduleWorkflow,
  wakeSchedule,
} from './messages/schedule';
import { ScheduleRuns } from './schedule-runs';
import { showSchedule } from './schedule-visibility';

/** A sleeping schedule is replayed at every wake, so it continues early, when it has no run to carry. */
const QUIET_EVENTS = 120;
const MAX_EVENTS = 1000;
/** With the step that passes it, a history still fits in the 4 MiB that a client reads at once. */
const MAX_BYTES = 3_000_000;

interface Request {
  command: Command;
  answer?: { reply: Reply; memo?: ScheduleMemo };
}

function isOverlong(): boolean {
  const { historyLength, historySize, continueAsNewSuggested } = workflowInfo();
  return historyLength > MAX_EVENTS || historySize > MAX_BYTES || continueAsNewSuggested;
}

function answerOf(reply: Reply, state: ScheduleState): Request['answer'] {
  return { reply, memo: state.deleted ? undefined : (workflowInfo().memo as unknown as ScheduleMemo) };
}

async function live(input: ScheduleInput): Promise<void> {
  const { tenantId, scheduleId } = input;
  let { state } = input;
  const runs = new ScheduleRuns(state, input.ended);
  const requests: Request[] = [];
  // By chance, or schedules that were made together would all continue in the same round.
  const quietEvents = QUIET_EVENTS * (1 + Math.random() / 2);
  // Only the loop sets this, while it is awake: a command that is turned away does not wake it.
  let mustContinue = false;

  setHandler(scheduleState, () => state);
  setHandler(runEnded, (run) => runs.noteEnded(run));
  setHandler(wakeSchedule, () => runs.doubt());
  setHandler(
    commandSchedule,
    async (command) => {
      const request: Request = { command };
      requests.push(request);
      await condition(() => request.answer !== undefined);
      return request.answer as NonNullable<Request['answer']>;
    },
    {
      // Without this, a steady stream of commands would leave no moment to continue as new.
      validator: (_command) => {
        if (mustContinue) throw ApplicationFailure.retryable('The schedule is continuing as new', BUSY);
      },
    },
  );

  for (;;) {
    const [request] = requests;
    const news = {
      ...runs.takeNews(),
      now: Date.now(),
      command: request?.command,
      crowded: requests.length > 1,
    };
    const orders = await local.decideSchedule({ tenantId, scheduleId, state }, news);
    const next = { ...state, ...orders.patch } as ScheduleState;
    state = next;
    showSchedule(orders, next);

    // The answer commits with this workflow task, and so with the state and the starts.
    const carriedOut = runs.carryOut(orders);
    if (request && orders.reply) {
      if (request.command.type === 'run' || request.command.type === 'delete') await carriedOut;
      requests.shift();
      request.answer = answerOf(orders.reply, next);
    }
    await carriedOut;

    const isBlocked = request !== undefined && !orders.reply;
    const hasNews = (): boolean => runs.hasNews() || (!isBlocked && requests.length > 0);
    const isOver = next.deleted && next.open.length === 0;
    mustContinue = isOverlong();
    if (isBlocked || (!isOver && !mustContinue)) await waitFor(hasNews, orders.wakeAt);

    const isQuiet = workflowInfo().historyLength > quietEvents && runs.haveAllEnded(next);
    if (!isOver && !isQuiet && !mustContinue) continue;
    await condition(() => requests.length > 0 || allHandlersFinished());
    if (requests.length > 0) continue;
    if (isOver) return;
    const { memo, typedSearchAttributes } = workflowInfo();
    const continueAsNew = makeContinueAsNewFunc<ScheduleWorkflow>({ memo, typedSearchAttributes });
    upsertSearchAttributes(attributePairs(UNLISTED));
    await continueAsNew({ tenantId, scheduleId, state, ended: runs.takeNews().ended });
  }
}

async function waitFor(hasNews: () => boolean, wakeAt: number | undefined): Promise<void> {
  if (wakeAt === undefined) await condition(hasNews);
  else if (wakeAt > Date.now() && !hasNews()) await condition(hasNews, wakeAt - Date.now());
}

/**
 * One for each schedule, for its whole life. It decides nothing: it gathers news, asks for a decision,
 * and carries that out. A cancel request from an operator is ignored, since only a delete leaves records.
 */
export const schedule: ScheduleWorkflow = (input) => CancellationScope.nonCancellable(() => live(input));
