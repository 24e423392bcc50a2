import type { Alert } from '../../domain/api/alert';
import { type ExecutionInfo, memoField } from '../../temporal-config/describe-workflow';
import { IS_RUNNING, ofType, where } from '../../temporal-config/visibility';
import { conditionEnded } from '../../workflows/messages/alert';
import type { WatchdogState } from '../../workflows/messages/watchdog';
import { lookAtEach, nextPage, type Patrol, workflowIdOf } from './patrol';
import { onQueue, openSince, wasPolledSince } from './queue-watch';

const PAGE_SIZE = 200;

async function endIfOver(patrol: Patrol, row: ExecutionInfo): Promise<undefined> {
  const { tenantId, queue = '', raisedAt } = memoField<Alert>(row, 'alert') as Alert;
  const on = { tenantId, queue };
  const isOver =
    (await wasPolledSince(patrol, on, Date.parse(raisedAt))) ||
    (await nextPage(patrol, [...openSince(Date.now()), ...onQueue(on)], 1)).rows.length === 0;
  if (isOver) await patrol.client.workflow.getHandle(workflowIdOf(row)).signal(conditionEnded);
  return undefined;
}

/** Ends the condition of each queue that has a worker again, or nothing due, so that it can alert anew. */
export async function patrolReclaimed(
  patrol: Patrol,
  state: WatchdogState['reclaimed'] = {},
): Promise<{ pageToken?: string }> {
  const conditions = [ofType('condition'), IS_RUNNING, where('trigger', '=', 'run.unclaimed')];
  const { rows, pageToken } = await nextPage(patrol, conditions, PAGE_SIZE, state.pageToken);
  await lookAtEach(patrol, rows, (row) => endIfOver(patrol, row));
  return { pageToken };
}
