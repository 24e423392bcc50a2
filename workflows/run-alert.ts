import { proxyLocalActivities, workflowInfo } from '@temporalio/workflow';
import type { Activities } from '../activities';
import type { RunInput, RunProgress } from '../domain/run/input';
import { headerOfRun } from './messages/run';

/**
 * A try that is slow gives way to a timer, which ends the workflow task and so commits the run's end.
 * Its call goes on in the worker, and the next try picks that up.
 */
const { raiseForRun } = proxyLocalActivities<Activities>({
  startToCloseTimeout: '1s',
  retry: { initialInterval: '500ms', maximumInterval: '30s' },
  localRetryThreshold: '1ms',
});

/** The run stays open until its alert is durable, so no crash can lose one. */
export async function alertOfEnd(input: RunInput, progress: RunProgress): Promise<void> {
  const { state } = progress;
  if (state !== 'FAILED' && state !== 'MISSED' && state !== 'SKIPPED_OVERLAP') return;
  const id = workflowInfo().workflowId;
  await raiseForRun({ id, header: headerOfRun(input), progress, episode: input.episode });
}
