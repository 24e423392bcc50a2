import type { Alert } from '../api/alert';
import { toInstant } from '../instant';
import type { RunHeader } from '../run/description';
import type { RunProgress } from '../run/input';

const MAX_ERROR_LENGTH = 300;

/** What an alert says, before it has an id and a time. */
export type Finding = Omit<Alert, 'id' | 'raisedAt' | 'webhook'>;

/** A run that has ended, as far as an alert needs it: no payload and no result. */
export interface EndedRunFacts {
  id: string;
  header: RunHeader;
  progress: RunProgress;
  episode?: string;
}

function subjectOf({ scheduleId, jobId }: RunHeader): string {
  return scheduleId === undefined ? `job ${jobId}` : `schedule ${scheduleId}`;
}

function namesOf(runId: string, header: RunHeader): Omit<Finding, 'type' | 'message'> {
  const { tenantId, scheduleId, jobId, handler, queue } = header;
  return { tenantId, scheduleId, jobId, runId, handler, queue };
}

function firesOf(header: RunHeader): string {
  const { covers, scheduledAt } = header;
  const when = covers
    ? `${covers.count} fires, from ${toInstant(covers.firstAt)} to ${toInstant(scheduledAt)},`
    : `The fire at ${toInstant(scheduledAt)}`;
  return `${when} of ${subjectOf(header)}`;
}

function failure({ header, progress }: EndedRunFacts): string {
  const { number = 1, error } = progress.attempts.at(-1) ?? {};
  const cause = [...(error?.message ?? 'no error was reported')].slice(0, MAX_ERROR_LENGTH).join('');
  return `A run of ${subjectOf(header)} failed for good, in attempt ${number} of handler ${header.handler}: ${cause}`;
}

function miss({ header, progress }: EndedRunFacts): string {
  if (header.jobId !== undefined) {
    return `No worker on queue ${header.queue} took ${subjectOf(header)} before its expiresAfter had passed.`;
  }
  const cause =
    progress.reason === 'backlog_full'
      ? 'too many fires were already waiting'
      : 'too late for its misfire policy';
  return `${firesOf(header)} did not run: ${cause}. Retry the run, or backfill, to make up for it.`;
}

function skip({ header, progress }: EndedRunFacts): string {
  return `${firesOf(header)} did not run, because run ${progress.blockedBy} was still open.`;
}

/** Undefined for an ending that is no cause for an alert. */
export function findingOfEnd(run: EndedRunFacts): Finding | undefined {
  const names = namesOf(run.id, run.header);
  switch (run.progress.state) {
    case 'FAILED':
      return { type: 'run.failed', message: failure(run), ...names };
    case 'MISSED':
      return { type: 'run.missed', message: miss(run), ...names };
    case 'SKIPPED_OVERLAP':
      return { type: 'run.skipped', message: skip(run), ...names };
    default:
      return undefined;
  }
}

export function unclaimedFinding(runId: string, header: RunHeader, queuedAt: number): Finding {
  const { queue, handler } = header;
  const message =
    `A run of ${subjectOf(header)} has waited since ${toInstant(queuedAt)}, and no worker is polling ` +
    `queue ${queue}. Start a worker with this tenant's key on queue ${queue}, with handler ${handler}, ` +
    `or correct the queue of ${subjectOf(header)}. The run waits for as long as it takes.`;
  return { type: 'run.unclaimed', message, ...namesOf(runId, header) };
}

export interface ScheduleNames {
  tenantId: string;
  scheduleId: string;
}

export function overdueFinding({ tenantId, scheduleId }: ScheduleNames, dueAt: number): Finding {
  const message =
    `Schedule ${scheduleId} should have dealt with a fire by ${toInstant(dueAt)}, and has not. The fault ` +
    "is the platform's: tell its operator. Once the schedule wakes, its misfire policy applies.";
  return { type: 'schedule.overdue', message, tenantId, scheduleId };
}

export function stoppedFinding(
  { tenantId, scheduleId }: ScheduleNames,
  stoppedAt: number,
  isRestored: boolean,
): Finding {
  const outlook = isRestored
    ? 'It is being restored as it was, and its misfire policy applies to any fires in between.'
    : 'It cannot be restored: save it again.';
  const message = `Schedule ${scheduleId} was stopped at ${toInstant(stoppedAt)}, but not deleted. ${outlook}`;
  return { type: 'schedule.overdue', message, tenantId, scheduleId };
}
