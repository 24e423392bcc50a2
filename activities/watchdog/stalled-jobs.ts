import { describeRun } from '../../temporal-config/describe-run';
import { IS_RUNNING, where, whereInstant, ofType } from '../../temporal-config/visibility';
import { wakeRun } from '../../workflows/messages/run';
import type { WatchdogState } from '../../workflows/messages/watchdog';
import { lookAtEach, nextPage, type Patrol, workflowIdOf } from './patrol';

const PAGE_SIZE = 500;

type State = NonNullable<WatchdogState['stalled']>;

async function wakeIfStalled({ client, log }: Patrol, runId: string): Promise<true> {
  const run = await describeRun(client, runId);
  const hasBegun = !run || run.closedAt !== undefined || run.delivery || run.progress.queuedAt !== undefined;
  if (!hasBegun && !run.unsettled) {
    await client.workflow.getHandle(runId).executeUpdate(wakeRun);
    log.warn({ tenantId: run.header.tenantId, runId }, 'Woke a job that had slept through its instant');
  }
  return true;
}

/**
 * Wakes jobs that are past due and have not begun. Temporal drops a workflow's start timer if an update
 * is waiting when it fires, and that update lives only in the server's memory: after a restart nothing
 * is left to wake the job. A job moved earlier by a call that got no answer sleeps on too.
 * The walk moves along the due instants, so a backlog of queued jobs is not read again and again.
 */
export async function patrolStalledJobs(patrol: Patrol, state: State = { fromAt: 0 }): Promise<State> {
  const { fromAt, toAt = Date.now() - patrol.overdueAfterMs } = state;
  const conditions = [
    ...[ofType('run'), IS_RUNNING, where('trigger', '=', 'JOB')],
    ...[whereInstant('dueAt', '>=', fromAt), whereInstant('dueAt', '<', toAt)],
  ];
  const { rows, pageToken } = await nextPage(patrol, conditions, PAGE_SIZE, state.pageToken);
  const looked = await lookAtEach(patrol, rows, (row) => wakeIfStalled(patrol, workflowIdOf(row)));
  // Lists trail writes, and a look can fail, so each span is walked twice, and again after a failure.
  const againFromAt = looked.length < rows.length ? fromAt : state.againFromAt;
  if (pageToken) return { ...state, toAt, pageToken, againFromAt };
  return { fromAt: againFromAt ?? state.lastToAt ?? fromAt, lastToAt: toAt };
}
