import { WorkflowNotFoundError } from '@temporalio/client';
import { TZ_VERSION } from '../../domain/calendar/zone';
import { IS_RUNNING, where, whereInstant, ofType } from '../../temporal-config/visibility';
import { wakeSchedule } from '../../workflows/messages/schedule';
import type { ZonesState } from '../../workflows/messages/watchdog';
import { lookAtEach, nextPage, type Patrol, sweepPauseMs, workflowIdOf } from './patrol';

const WAKES_PER_SECOND = 10;

async function wake({ client }: Patrol, workflowId: string): Promise<string> {
  try {
    await client.workflow.getHandle(workflowId).signal(wakeSchedule);
  } catch (error) {
    if (!(error instanceof WorkflowNotFoundError)) throw error;
  }
  return workflowId;
}

/** Under a new tz database, wakes every active schedule: it may be asleep towards a fire that has moved. */
export async function patrolZones(patrol: Patrol, state?: ZonesState): Promise<ZonesState> {
  const waking = state?.version === TZ_VERSION ? state.waking : { noticedAt: Date.now() };
  if (!waking) return { version: TZ_VERSION };

  const conditions = [
    ofType('schedule'),
    IS_RUNNING,
    where('state', '=', 'ACTIVE'),
    whereInstant('StartTime', '<', waking.noticedAt),
  ];
  const pageSize = Math.ceil((WAKES_PER_SECOND * sweepPauseMs(patrol)) / 1000);
  const { rows, pageToken } = await nextPage(patrol, conditions, pageSize, waking.pageToken);
  const woken = await lookAtEach(patrol, rows.map(workflowIdOf), (id) => wake(patrol, id));
  // There is no second walk, so a page that mostly failed is done again. One bad schedule does not hold it up.
  if (woken.length < Math.floor(rows.length / 2)) return { version: TZ_VERSION, waking };
  return { version: TZ_VERSION, waking: pageToken ? { ...waking, pageToken } : undefined };
}
