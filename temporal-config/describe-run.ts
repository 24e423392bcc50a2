import { type Client, isGrpcServiceError } from '@temporalio/client';
import { defaultPayloadConverter, type Payload } from '@temporalio/common';
import { status } from '@grpc/grpc-js';
import type { google, temporal } from '@temporalio/proto';
import { handOffOf } from '../domain/hand-off';
import type { RunDescription, RunHeader } from '../domain/run/description';
import type { RunProgress } from '../domain/run/input';
import { epochMs } from './timestamp';

export type ExecutionInfo = temporal.api.workflow.v1.IWorkflowExecutionInfo;
type Described = temporal.api.workflowservice.v1.IDescribeWorkflowExecutionResponse;

const STARTED = 2;
const CANCEL_REQUESTED = 3;
/** A workflow task that has failed this often is stuck, not about to settle anything. */
const MAX_TASK_ATTEMPTS = 3;

export function memoField<T>(info: ExecutionInfo, name: string): T | undefined {
  const payload: Payload | undefined = info.memo?.fields?.[name];
  return payload && (defaultPayloadConverter.fromPayload<T | null>(payload) ?? undefined);
}

function epochMsIf(timestamp: google.protobuf.ITimestamp | null | undefined): number | undefined {
  return timestamp ? epochMs(timestamp) : undefined;
}

/** Reads the primary store, so it never trails a write, and needs no worker. */
export async function describeWorkflow(client: Client, workflowId: string): Promise<Described | undefined> {
  try {
    const { namespace } = client.options;
    return await client.workflowService.describeWorkflowExecution({ namespace, execution: { workflowId } });
  } catch (error) {
    if (isGrpcServiceError(error) && error.code === status.NOT_FOUND) return undefined;
    throw error;
  }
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
