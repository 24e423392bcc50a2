import { type Client, WorkflowExecutionAlreadyStartedError } from '@temporalio/client';
import { WATCHDOG_WORKFLOW_ID } from '../../domain/ids';
import { withinDeadline } from '../../temporal-config/deadline';
import { describeWorkflow, memoField } from '../../temporal-config/describe-workflow';
import type { Log } from '../../temporal-config/log';
import { PLATFORM_QUEUE, WORKFLOW_TYPES } from '../../temporal-config/names';
import { TZ_MEMO, type WatchdogWorkflow } from '../../workflows/messages/watchdog';
import { sweepPauseMs, type Thresholds } from './patrol';

const CALL_TIMEOUT_MS = 5000;
/** A watchdog whose own task has failed this often is replaced. It holds nothing that it cannot find again. */
const MAX_TASK_ATTEMPTS = 5;

/** Its fixed id is what keeps replicas from running two. */
async function ensureWatchdog(client: Client): Promise<void> {
  const described = await describeWorkflow(client, WATCHDOG_WORKFLOW_ID);
  const last = described?.workflowExecutionInfo;
  if (last && !last.closeTime) {
    if ((described.pendingWorkflowTask?.attempt ?? 1) <= MAX_TASK_ATTEMPTS) return;
    const stuck = client.workflow.getHandle(WATCHDOG_WORKFLOW_ID, last.execution?.runId ?? undefined);
    await stuck.terminate('Its workflow task is stuck');
  }
  const version = last ? memoField<string>(last, TZ_MEMO) : undefined;
  await client.workflow.start<WatchdogWorkflow>(WORKFLOW_TYPES.watchdog, {
    workflowId: WATCHDOG_WORKFLOW_ID,
    taskQueue: PLATFORM_QUEUE,
    args: [version === undefined ? {} : { zones: { version } }],
  });
}

/** Starts the watchdog, and starts it again whenever it is gone, until stopped. Every worker process does this. */
export function keepWatchdog(client: Client, thresholds: Thresholds, log: Log): { stop(): Promise<void> } {
  let checking: Promise<void> | undefined;
  function check(): void {
    checking ??= withinDeadline(client, CALL_TIMEOUT_MS, () => ensureWatchdog(client))
      .catch((err: unknown) => {
        if (!(err instanceof WorkflowExecutionAlreadyStartedError))
          log.debug({ err }, 'Could not check the watchdog');
      })
      .finally(() => (checking = undefined));
  }
  const timer = setInterval(check, 2 * sweepPauseMs(thresholds));
  check();
  return { stop: async () => clearInterval(timer) };
}
