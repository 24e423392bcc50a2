import { type HandOff, passage, type Stamp } from '../hand-off';
import { toInstant } from '../instant';
import type { Attempt, RunIdentity, RunProgress } from './input';
import type { Run, RunState } from './run';

/** A run's `run` memo. */
export interface RunHeader extends RunIdentity {
  handler: string;
  queue: string;
}

/** What Temporal says of a run from outside its workflow. */
export interface RunDescription {
  id: string;
  header: RunHeader;
  progress: RunProgress;
  createdAt: number;
  /** Unless an update wakes it, the workflow does nothing before this. */
  delayedUntilAt?: number;
  closedAt?: number;
  /** The delivery that is on the tenant's queue, or with a worker or the gateway once `started`. */
  delivery?: HandOff & { started?: Stamp; cancelRequested: boolean };
  /** The workflow has news to act on, so what is said here is about to change. */
  unsettled?: boolean;
}

/** Set while a worker holds the run. A task that the gateway is turning away does not count. */
export function holderOf({ delivery }: RunDescription): Stamp | undefined {
  const started = delivery?.started;
  return started && passage(delivery.gate, started.startedAt) === 'open' ? started : undefined;
}

export function stateOf(run: RunDescription, now: number): RunState {
  const { header, progress, delivery } = run;
  // Only an operator's terminate closes the workflow without a last word.
  if (run.closedAt !== undefined || progress.state) return progress.state ?? 'CANCELED';
  if (holderOf(run)) return 'RUNNING';
  if (!delivery && progress.nextAttemptAt !== undefined) return 'RETRYING';
  return now < header.dueAt ? 'SCHEDULED' : 'QUEUED';
}

function instantIf(at: number | undefined): string | undefined {
  return at === undefined ? undefined : toInstant(at);
}

function attemptsOf(run: RunDescription): Run['attempts'] {
  const holder = run.closedAt === undefined && holderOf(run);
  const current = holder && run.delivery ? { ...holder, number: run.delivery.attempt } : undefined;
  const ended = run.progress.attempts.filter(({ number }) => number !== current?.number);
  const attempts: Array<Omit<Attempt, 'endedAt'> & { endedAt?: number }> = current
    ? [...ended, current]
    : ended;
  return attempts.map((attempt) => ({
    ...attempt,
    startedAt: toInstant(attempt.startedAt),
    endedAt: instantIf(attempt.endedAt),
  }));
}

/** The one way from Temporal's facts to the API's run, for lists and reads alike. */
export function runOf(run: RunDescription, now: number): Run {
  const { tenantId, requestDigest, scheduledAt, dueAt, covers, ...named } = run.header;
  const { progress, closedAt } = run;
  const state = stateOf(run, now);
  const isWaiting = closedAt === undefined && state !== 'SCHEDULED';
  return {
    id: run.id,
    ...named,
    state,
    scheduledAt: toInstant(scheduledAt),
    dueAt: toInstant(dueAt),
    covers: covers && { count: covers.count, firstAt: toInstant(covers.firstAt) },
    queuedAt: instantIf(progress.queuedAt ?? (isWaiting ? Math.max(dueAt, run.createdAt) : undefined)),
    endedAt: instantIf(progress.endedAt ?? closedAt),
    nextAttemptAt: state === 'RETRYING' ? instantIf(progress.nextAttemptAt) : undefined,
    attempts: attemptsOf(run),
    reason: closedAt !== undefined && !progress.state ? 'terminated' : progress.reason,
    blockedBy: progress.blockedBy,
    note: progress.note,
  };
}
