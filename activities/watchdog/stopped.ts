import { stoppedFinding } from '../../domain/alert/finding';
import { MINUTE_MS } from '../../domain/duration';
import { type ExecutionInfo, memoField } from '../../temporal-config/describe-workflow';
import { epochMs } from '../../temporal-config/timestamp';
import { whereInstant, ofType } from '../../temporal-config/visibility';
import type { ScheduleMemo } from '../../workflows/messages/schedule';
import type { WatchdogState } from '../../workflows/messages/watchdog';
import { lookAtEach, nextPage, type Patrol, workflowIdOf } from './patrol';
import { readRemains, restoreSchedule } from './restore-schedule';

const PAGE_SIZE = 50;
/** Covers visibility's lag, and the skew between our clock and Temporal's. */
const OVERLAP_MS = 10 * MINUTE_MS;
/** A workflow that fails by itself this soon after its start would only fail again. */
const CRASH_LOOP_MS = MINUTE_MS;

type State = NonNullable<WatchdogState['stopped']>;

async function revive({ client, tenants, alerts }: Patrol, row: ExecutionInfo): Promise<ExecutionInfo> {
  const latest = await client.workflow.getHandle(workflowIdOf(row)).describe();
  const header = (latest.memo as Partial<ScheduleMemo> | undefined)?.schedule;
  const { workflowId, runId, status, startTime, closeTime } = latest;
  if (runId !== row.execution?.runId || !closeTime || !header) return row;
  if (!(await tenants.read(header.tenantId))) return row;

  const remains = await readRemains(client, workflowId, runId);
  const isLooping = status.name === 'FAILED' && closeTime.getTime() - startTime.getTime() < CRASH_LOOP_MS;
  const canRestore = remains !== undefined && !isLooping;
  // The alert comes first: once the schedule runs again, nothing shows that one is owed.
  await alerts.raiseOnce(stoppedFinding(header, closeTime.getTime(), canRestore), runId);
  if (canRestore) await restoreSchedule(client, latest, remains);
  return row;
}

/** Finds schedules whose workflow ended with no delete, alerts, and restores them. */
export async function patrolStopped(patrol: Patrol, state: State = {}): Promise<State> {
  const { closedAfter = 0 } = state;
  const conditions = [
    ofType('schedule'),
    `ExecutionStatus IN ('Terminated', 'Failed', 'TimedOut', 'Canceled')`,
    whereInstant('CloseTime', '>=', closedAfter),
  ];
  const walkedFrom = (state.pageToken && state.nextClosedAfter) || Date.now() - OVERLAP_MS;
  const { rows, pageToken } = await nextPage(patrol, conditions, PAGE_SIZE, state.pageToken);
  const stopped = rows.filter((row) => memoField(row, 'schedule'));
  const seenTo = await lookAtEach(patrol, stopped, (row) => revive(patrol, row));

  // The next walk reaches back far enough to meet again whatever this one could not see to.
  const missed = stopped.filter((row) => !seenTo.includes(row));
  const nextClosedAfter = Math.min(walkedFrom, ...missed.map(({ closeTime }) => epochMs(closeTime) - 1));
  return pageToken ? { pageToken, closedAfter, nextClosedAfter } : { closedAfter: nextClosedAfter };
}
