import {
  type Client,
  WorkflowExecutionAlreadyStartedError,
  type WorkflowExecutionDescription,
  WorkflowNotFoundError,
} from '@temporalio/client';
import type { Decision } from '../../domain/schedule/plan';
import type { ScheduleState } from '../../domain/schedule/state';
import { ATTRIBUTES, PLATFORM_QUEUE, WORKFLOW_TYPES } from '../../temporal-config/names';
import { firstOf } from '../../temporal-config/run-history';
import { fromSchedule, runStart, type RunWorkflow } from '../../workflows/messages/run';
import { type ScheduleInput, type ScheduleWorkflow, wakeSchedule } from '../../workflows/messages/schedule';
import type { Orders } from '../decide-schedule';

/** What a closed schedule had decided, and what of that it may not have lived to carry out. */
export interface Remains extends Pick<Decision, 'starts' | 'messages'> {
  input: ScheduleInput;
}

/**
 * A schedule's state is its input with every recorded decision applied. A query would say the same,
 * but the server refuses one for a workflow whose task was stuck: the very kind that gets terminated.
 */
export async function readRemains(
  client: Client,
  workflowId: string,
  runId: string,
): Promise<Remains | undefined> {
  const events = (await client.workflow.getHandle(workflowId, runId).fetchHistory()).events ?? [];
  const input = firstOf<ScheduleInput>(events[0]?.workflowExecutionStartedEventAttributes?.input);
  const decisions = events
    .map((event) => firstOf<Orders>(event.markerRecordedEventAttributes?.details?.result))
    .filter((orders): orders is Orders => orders?.patch !== undefined);
  const state = decisions.reduce(
    (soFar, { patch }) => ({ ...soFar, ...patch }) as ScheduleState,
    input?.state,
  );
  if (!input || !state) return undefined;
  const started = new Set(
    events.map((event) => event.childWorkflowExecutionStartedEventAttributes?.workflowExecution?.workflowId),
  );
  const { starts = [], messages = [] } = decisions.at(-1) ?? {};
  return { input: { ...input, state }, starts: starts.filter(({ id }) => !started.has(id)), messages };
}

function ignoring(expected: new (...args: never[]) => Error): (error: unknown) => void {
  return (error) => {
    if (!(error instanceof expected)) throw error;
  };
}

/** Finishes the last decision, then starts the schedule where it stopped. Every step is safe to repeat. */
export async function restoreSchedule(
  client: Client,
  { workflowId, memo, typedSearchAttributes, priority }: WorkflowExecutionDescription,
  { input, starts, messages }: Remains,
): Promise<void> {
  for (const start of starts) {
    await client.workflow
      .start<RunWorkflow>(WORKFLOW_TYPES.run, runStart(start.id, start.input))
      .catch(ignoring(WorkflowExecutionAlreadyStartedError));
  }
  for (const { runId, message } of messages) {
    await client.workflow
      .getHandle(runId)
      .signal(fromSchedule, message)
      .catch(ignoring(WorkflowNotFoundError));
  }
  const ours: string[] = Object.values(ATTRIBUTES).map(({ name }) => name);
  await client.workflow
    .signalWithStart<ScheduleWorkflow>(WORKFLOW_TYPES.schedule, {
      workflowId,
      taskQueue: PLATFORM_QUEUE,
      // If its tenant has meanwhile saved it anew, or saved and deleted it, that stands.
      workflowIdReusePolicy: 'ALLOW_DUPLICATE_FAILED_ONLY',
      args: [input],
      memo,
      typedSearchAttributes: typedSearchAttributes.getAll().filter(({ key }) => ours.includes(key.name)),
      priority,
      // Its runs may have ended while it was away.
      signal: wakeSchedule,
    })
    .catch(ignoring(WorkflowExecutionAlreadyStartedError));
}
