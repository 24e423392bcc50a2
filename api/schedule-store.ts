import { setTimeout as sleep } from 'node:timers/promises';
import { status } from '@grpc/grpc-js';
import { type Client, WithStartWorkflowOperation } from '@temporalio/client';
import { scheduleWorkflowId } from '../domain/ids';
import { priorityOf } from '../domain/run/lead';
import type { Command, Reply } from '../domain/schedule/command';
import type { ScheduleState } from '../domain/schedule/state';
import { grpcCodeOf } from '../temporal-config/connection';
import { describeWorkflow, type ExecutionInfo, memoField } from '../temporal-config/describe-workflow';
import { PLATFORM_QUEUE, WORKFLOW_TYPES } from '../temporal-config/names';
import { isRefusal } from '../temporal-config/update-refusal';
import { attributePairs } from '../workflows/messages/attributes';
import {
  BUSY,
  commandSchedule,
  type ScheduleMemo,
  scheduleState,
  type ScheduleWorkflow,
} from '../workflows/messages/schedule';
import { unlessClosed } from './closed-workflow';

const REPEAT_AFTER_MS = 50;

export interface Outcome {
  reply: Reply;
  memo?: ScheduleMemo;
}

/** Undefined for a schedule that has been deleted or not yet saved. */
export function scheduleMemoOf(info: ExecutionInfo | null | undefined): ScheduleMemo | undefined {
  if (!info || info.closeTime) return undefined;
  const schedule = memoField<ScheduleMemo['schedule']>(info, 'schedule');
  const progress = memoField<ScheduleMemo['progress']>(info, 'progress');
  return schedule && progress && { schedule, progress };
}

/** One schedule's workflow. */
export class StoredSchedule {
  readonly workflowId: string;

  constructor(
    private readonly client: Client,
    private readonly tenantId: string,
    private readonly scheduleId: string,
  ) {
    this.workflowId = scheduleWorkflowId(tenantId, scheduleId);
  }

  /** Needs no worker, and never trails a write. */
  async describe(): Promise<ScheduleMemo | undefined> {
    const info = (await describeWorkflow(this.client, this.workflowId))?.workflowExecutionInfo;
    return scheduleMemoOf(info);
  }

  /** The state of a schedule that exists. */
  async liveState(): Promise<ScheduleState | undefined> {
    return (await this.describe()) && this.state();
  }

  /** Needs a worker. A terminated workflow answers too, so `describe` first. */
  async state(): Promise<ScheduleState | undefined> {
    const state = await unlessClosed(this.client.workflow.getHandle(this.workflowId).query(scheduleState));
    return state?.deleted ? undefined : state;
  }

  /** Repeats a command that was turned away unread, until the caller's deadline fails the call. */
  async send(command: Command): Promise<Outcome> {
    for (; ; await sleep(REPEAT_AFTER_MS)) {
      try {
        const outcome = await unlessClosed(this.update(command));
        if (outcome) return outcome;
        if (command.type !== 'put') return { reply: { refused: 'not_found' } };
      } catch (error) {
        const code = grpcCodeOf(error);
        const isContended = code === status.ABORTED || code === status.RESOURCE_EXHAUSTED;
        if (!isRefusal(error, BUSY) && !isContended) throw error;
      }
    }
  }

  private update(command: Command): Promise<Outcome> {
    const { client, workflowId, tenantId, scheduleId } = this;
    if (command.type !== 'put') {
      return client.workflow.getHandle(workflowId).executeUpdate(commandSchedule, { args: [command] });
    }
    const priorityKey = priorityOf(command.definition);
    const startWorkflowOperation = new WithStartWorkflowOperation<ScheduleWorkflow>(WORKFLOW_TYPES.schedule, {
      workflowId,
      workflowIdConflictPolicy: 'USE_EXISTING',
      taskQueue: PLATFORM_QUEUE,
      args: [{ tenantId, scheduleId }],
      typedSearchAttributes: attributePairs({ tenant: tenantId, scheduleId }),
      staticSummary: `Schedule \`${scheduleId}\` of \`${tenantId}\``,
      priority: { priorityKey, fairnessKey: tenantId },
    });
    return client.workflow.executeUpdateWithStart(commandSchedule, {
      args: [command],
      startWorkflowOperation,
    });
  }
}
