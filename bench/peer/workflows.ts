import { condition, defineUpdate, scheduleActivity, setHandler, workflowInfo } from '@temporalio/workflow';
import '../../workflows/short-stacks';

export const cancel = defineUpdate('cancel');

export interface BareInput {
  taskQueue: string;
  id: string;
  /** Of a job. A run of a built-in Schedule reads its instant from a search attribute. */
  dueAt?: number;
}

/** The least that a peer can do: one activity, with the timeouts that ours has by default. */
export async function bare({ taskQueue, id, dueAt }: BareInput): Promise<void> {
  let isCanceled = false;
  setHandler(cancel, () => void (isCanceled = true));
  // An update wakes a workflow during its start delay.
  if (dueAt !== undefined && dueAt > Date.now()) await condition(() => isCanceled, dueAt - Date.now());
  if (isCanceled) return;
  const instant = workflowInfo().typedSearchAttributes.get({
    name: 'TemporalScheduledStartTime',
    type: 'DATETIME',
  });
  const run = { scheduleId: id, scheduledAt: new Date(dueAt ?? instant ?? 0).toISOString() };
  await scheduleActivity('work', [run], { taskQueue, startToCloseTimeout: '24h', heartbeatTimeout: '1m' });
}
