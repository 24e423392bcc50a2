import type { Report } from '../hand-off';
import type { EndedState, Reason, Trigger } from './run';
import type { RunTemplate } from './template';

/** What a run is. It never changes, and stands in the run's memo. Instants are epoch milliseconds. */
export interface RunIdentity {
  tenantId: string;
  scheduleId?: string;
  jobId?: string;
  trigger: Trigger;
  scheduledAt: number;
  /** No worker gets the run before this. */
  dueAt: number;
  idempotencyKey: string;
  covers?: { count: number; firstAt: number };
  retryOf?: string;
  backfillId?: string;
  /** Of the request that made it, to tell a repeat from another request with the same id. */
  requestDigest?: string;
}

export interface Verdict {
  state: EndedState;
  reason?: Reason;
  blockedBy?: string;
}

export interface RunInput {
  identity: RunIdentity;
  template: RunTemplate;
  /** When to put the first delivery on the tenant's queue. Before `dueAt`, the gateway parks it. */
  enqueueAt: number;
  /** If no worker has taken it by then, a job is `MISSED` and a staged run waits for its schedule's word. */
  expiresAt?: number;
  /** Waits for its schedule to release it. */
  held?: boolean;
  /** It was not meant to start at `dueAt`: it waited its turn, or was asked for later. Its lag is not measured. */
  untimed?: boolean;
  /** Makes this a record of fires that do not run. */
  verdict?: Verdict;
  /** Runs of a schedule that go wrong in the same way in one episode share one alert. */
  episode?: string;
  /** Temporal's task priority: 1 is the most urgent. */
  priority: number;
}

export interface Attempt extends Pick<Report, 'startedAt' | 'endedAt' | 'worker' | 'error'> {
  number: number;
  deliveries?: number;
}

/** What has happened to a run so far. It stands in the memo, from the end of the first delivery on. */
export interface RunProgress extends Partial<Verdict> {
  withdrawn?: boolean;
  /** Once this is set, the run can no longer be withdrawn. */
  queuedAt?: number;
  attempts: Attempt[];
  nextAttemptAt?: number;
  endedAt?: number;
  note?: string;
}

/** The result of a run's workflow. A withdrawn run is not history: its fire is still owed. */
export interface RunEnd {
  state: EndedState | 'WITHDRAWN';
  endedAt: number;
}
