import type { Priority, SearchAttributePair } from '@temporalio/common';
import { defineSignal, defineUpdate } from '@temporalio/workflow';
import type { RunDescription, RunHeader } from '../../domain/run/description';
import type { RunEnd, RunInput } from '../../domain/run/input';
import type { Trigger } from '../../domain/run/run';
import type { RunMessage } from '../../domain/schedule/plan';
import { PLATFORM_QUEUE } from '../../temporal-config/names';
import { attributePairs, inState } from './attributes';
import { turnsOf } from './turns';

export type RunWorkflow = (input: RunInput) => Promise<RunEnd>;

/** Answers with the ended run once no attempt is running and none will start, and `RUNNING` when a worker must first stop. */
export const cancelRun = defineUpdate<RunDescription | 'RUNNING' | 'WITHDRAWN'>('cancel');

/** Puts another job in the place of one that is not yet due. The idempotency key stays. */
export const replaceJob = defineUpdate<'replaced' | 'due' | 'canceled', [RunInput]>('replace');

/** Does nothing, but like any update it ends the server's delay before a workflow's first task. */
export const wakeRun = defineUpdate('wake');

/** From a schedule to one of its runs. */
export const fromSchedule = defineSignal<[RunMessage]>('fromSchedule');

export interface RunOptions {
  taskQueue: string;
  memo: { run: RunHeader };
  typedSearchAttributes: SearchAttributePair[];
  staticSummary: string;
  staticDetails?: string;
  priority: Priority;
}

const KINDS: Record<Trigger, string> = {
  SCHEDULE: 'Fire of',
  JOB: 'Job',
  MANUAL: 'Manual run of',
  BACKFILL: 'Backfill of',
  RETRY: 'Retry of',
};

/** Markdown for the Web UI, which shows the record of a skip or a miss as Completed. Temporal allows 400 bytes. */
function summaryOf({ identity, template, verdict }: RunInput): string {
  const { scheduleId, jobId, trigger, scheduledAt, covers } = identity;
  const outcome = verdict ? `**${verdict.state}** (${verdict.reason}): ` : '';
  const kind = covers ? `${covers.count} fires of` : KINDS[trigger];
  const when = `${covers ? 'up to' : 'for'} ${new Date(scheduledAt).toISOString()}`;
  return `${outcome}${kind} \`${scheduleId ?? jobId}\` ${when}, handler \`${template.handler}\``;
}

function laneOf({ identity, verdict }: RunInput): Parameters<typeof turnsOf>[1] {
  if (verdict) return 'records';
  return identity.jobId === undefined ? 'fires' : 'jobs';
}

export function headerOfRun({ identity, template }: RunInput): RunHeader {
  return { ...identity, handler: template.handler, queue: template.queue };
}

/** How every run is started, as a schedule's child or as a job, so that all are listed and read alike. */
export function runOptions(input: RunInput): RunOptions {
  const { tenantId, scheduleId, jobId, trigger, scheduledAt, dueAt } = input.identity;
  const { queue } = input.template;
  const instants = { scheduledAt: new Date(scheduledAt), dueAt: new Date(dueAt) };
  return {
    taskQueue: PLATFORM_QUEUE,
    memo: { run: headerOfRun(input) },
    typedSearchAttributes: attributePairs({
      ...{ tenant: tenantId, scheduleId, jobId, trigger, queue },
      ...inState('run', tenantId, 'OPEN'),
      ...instants,
    }),
    staticSummary: summaryOf(input),
    staticDetails: input.verdict?.blockedBy && `Blocked by \`${input.verdict.blockedBy}\``,
    priority: { priorityKey: input.priority, ...turnsOf(tenantId, laneOf(input)) },
  };
}

/** An id can start a run only once, which makes every start safe to repeat. */
export function runStart(
  workflowId: string,
  input: RunInput,
): RunOptions & { workflowId: string; workflowIdReusePolicy: 'REJECT_DUPLICATE'; args: [RunInput] } {
  return { ...runOptions(input), workflowId, workflowIdReusePolicy: 'REJECT_DUPLICATE', args: [input] };
}
