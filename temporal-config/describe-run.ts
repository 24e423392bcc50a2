import type { Client } from '@temporalio/client';
import type { google } from '@temporalio/proto';
import { handOffOf } from '../domain/hand-off';
import type { RunDescription, RunHeader } from '../domain/run/description';
import type { RunProgress } from '../domain/run/input';
import { describeWorkflow, type ExecutionInfo, memoField } from './describe-workflow';
import { epochMs } from './timestamp';

const STARTED = 2;
const CANCEL_REQUESTED = 3;
/** A workflow task that has failed this often is stuck, not about to settle anything. */
const MAX_TASK_ATTEMPTS = 3;

function epochMsIf(timestamp: google.protobuf.ITimestamp | null | undefined): number | undefined {
  return timestamp ? epochMs(timestamp) : undefined;
}

/** From a list's row, which says all about a closed run, but nothing of an open run's delivery. */
export function descriptionOf(info: ExecutionInfo): RunDescription | undefined {
  const header = memoField<RunHeader>(info, 'run');
  if (!header) return undefined;
  return {
    id: info.execution?.workflowId ?? '',
    header,
    progress: memoField<RunProgress>(info, 'progress') ?? { attempts: [] },
    createdAt: epochMsIf(info.startTime) ?? header.dueAt,
    delayedUntilAt: epochMsIf(info.executionTime),
    closedAt: epochMsIf(info.closeTime),
  };
}

/** Describes any run, a withdrawn one too. The caller checks whose it is. */
export async function describeRun(client: Client, runId: string): Promise<RunDescription | undefined> {
  const described = await describeWorkflow(client, runId);
  const run = described?.workflowExecutionInfo ? descriptionOf(described.workflowExecutionInfo) : undefined;
  if (!described || !run || run.closedAt !== undefined) return run;
  const [pending] = described.pendingActivities ?? [];
  const task = described.pendingWorkflowTask;
  const isStarted = pending?.state === STARTED || pending?.state === CANCEL_REQUESTED;
  const startedAt = isStarted ? epochMsIf(pending.lastStartedTime) : undefined;
  return {
    ...run,
    unsettled: !!task && (task.attempt ?? 1) <= MAX_TASK_ATTEMPTS,
    delivery: pending && {
      ...handOffOf(pending.activityId ?? ''),
      started: startedAt === undefined ? undefined : { startedAt, worker: pending.lastWorkerIdentity ?? '' },
      cancelRequested: pending.state === CANCEL_REQUESTED,
    },
  };
}
