import { overdueFinding } from '../../domain/alert/finding';
import type { ScheduleHeader } from '../../domain/schedule/snapshot';
import { attributeOf, describeWorkflow, memoField } from '../../temporal-config/describe-workflow';
import { IS_RUNNING, whereInstant, ofType } from '../../temporal-config/visibility';
import { wakeSchedule } from '../../workflows/messages/schedule';
import type { WatchdogState } from '../../workflows/messages/watchdog';
import { lookAtEach, MAX_SUSPECTS, nextPage, type Patrol, workflowIdOf } from './patrol';

const PAGE_SIZE = 100;
const SWEEPS_TO_WAKE = 4;
/** After an outage every schedule has a task that only waits its turn. That gets this long before it alerts. */
const SWEEPS_FOR_BACKLOG = 20;
/** A crash can cost a healthy task one attempt. */
const HEALTHY_ATTEMPTS = 2;

type State = NonNullable<WatchdogState['overdue']>;
type Suspect = State['suspects'][number];

interface Overdue {
  header: ScheduleHeader;
  dueAt: number;
  /** Of its pending workflow task, if it has one. */
  taskAttempt?: number;
}

async function sight({ client, overdueAfterMs }: Patrol, workflowId: string): Promise<Overdue | undefined> {
  const described = await describeWorkflow(client, workflowId);
  const info = described?.workflowExecutionInfo;
  if (!info || info.closeTime) return undefined;
  const header = memoField<ScheduleHeader>(info, 'schedule');
  const dueAt = Date.parse(attributeOf(info, 'dueAt') ?? '');
  if (!header || !(dueAt < Date.now() - overdueAfterMs)) return undefined;
  return { header, dueAt, taskAttempt: described.pendingWorkflowTask?.attempt ?? undefined };
}

async function wake(patrol: Patrol, workflowId: string): Promise<Suspect | undefined> {
  const overdue = await sight(patrol, workflowId);
  if (!overdue) return undefined;
  // With a task pending it is already being woken, and a signal would only add to a backlog.
  if (overdue.taskAttempt === undefined)
    await patrol.client.workflow.getHandle(workflowId).signal(wakeSchedule);
  return { workflowId, dueAt: overdue.dueAt, sweeps: 0 };
}

async function confirm(patrol: Patrol, suspect: Suspect): Promise<Suspect | undefined> {
  const sweeps = suspect.sweeps + 1;
  if (sweeps % SWEEPS_TO_WAKE !== 0) return { ...suspect, sweeps };
  const overdue = await sight(patrol, suspect.workflowId);
  if (overdue?.dueAt !== suspect.dueAt) return undefined;
  const isWaitingItsTurn = (overdue.taskAttempt ?? Infinity) <= HEALTHY_ATTEMPTS;
  if (isWaitingItsTurn && sweeps < SWEEPS_FOR_BACKLOG) return { ...suspect, sweeps };
  await patrol.alerts.raiseOnce(overdueFinding(overdue.header, overdue.dueAt), String(overdue.dueAt));
  return undefined;
}

/** Wakes the schedules that are past their deadline, and alerts for those that stay so. */
export async function patrolOverdue(patrol: Patrol, state: State = { suspects: [] }): Promise<State> {
  const suspects = await lookAtEach(patrol, state.suspects, (suspect) => confirm(patrol, suspect));
  if (suspects.length >= MAX_SUSPECTS) return { ...state, suspects };

  const conditions = [
    ofType('schedule'),
    IS_RUNNING,
    whereInstant('dueAt', '<', Date.now() - patrol.overdueAfterMs),
  ];
  const { rows, pageToken } = await nextPage(patrol, conditions, PAGE_SIZE, state.pageToken);
  const known = new Set(state.suspects.map(({ workflowId }) => workflowId));
  const fresh = rows.map(workflowIdOf).filter((id) => !known.has(id));
  return {
    pageToken,
    suspects: [...suspects, ...(await lookAtEach(patrol, fresh, (id) => wake(patrol, id)))],
  };
}
