import {
  ActivityFailure,
  ApplicationFailure,
  CancellationScope,
  CancelledFailure,
  scheduleActivity,
  TimeoutFailure,
  workflowInfo,
} from '@temporalio/workflow';
import { activityIdOf, ENDINGS, type HandOff, passage, type Report, type Stamp } from '../domain/hand-off';
import { tenantTaskQueue } from '../domain/ids';
import type { RunInput } from '../domain/run/input';
import type { Delivery } from '../domain/run/run';
import { local } from './local-activities';

export type Outcome =
  /** No worker had it, and none will. `returned` had passed its gate. */
  | { kind: 'undelivered' | 'expired' | 'returned' }
  /** `lost` may never have reached its worker, or was cut off by that worker's orderly shutdown. */
  | { kind: 'succeeded' | 'failed' | 'timedOut' | 'canceled' | 'lost'; report: Report };

function deliveryOf({ identity, template }: RunInput, attempt: number): Delivery {
  const { idempotencyKey, trigger, scheduleId, jobId, covers } = identity;
  return {
    runId: workflowInfo().workflowId,
    idempotencyKey,
    attempt,
    scheduledAt: new Date(identity.scheduledAt).toISOString(),
    trigger,
    scheduleId,
    jobId,
    payload: template.payload,
    covers: covers && { count: covers.count, firstAt: new Date(covers.firstAt).toISOString() },
  };
}

async function outcomeOfTimeout(
  timeout: TimeoutFailure,
  { template }: RunInput,
  { gate }: HandOff,
): Promise<Outcome> {
  if (timeout.timeoutType === 'SCHEDULE_TO_START') return { kind: 'undelivered' };
  const endedAt = Date.now();
  const beat = timeout.lastHeartbeatDetails as Stamp | undefined;
  const stamp =
    beat ?? (await CancellationScope.nonCancellable(() => local.lastStarted(workflowInfo().workflowId)));
  // The gateway went away while it was turning the task back.
  if (!stamp || passage(gate, stamp.startedAt) !== 'open') return { kind: 'undelivered' };
  const error =
    timeout.timeoutType === 'HEARTBEAT'
      ? {
          type: 'HeartbeatTimeout',
          message: `heartbeatTimeout: no heartbeat for ${template.heartbeatTimeoutMs} ms`,
        }
      : { type: 'Timeout', message: `timeout: the attempt did not end within ${template.timeoutMs} ms` };
  return { kind: beat ? 'timedOut' : 'lost', report: { ...stamp, endedAt, error } };
}

function outcomeOf(cause: unknown): Outcome {
  if (cause instanceof CancelledFailure) {
    const report = cause.details[0] as Report | undefined;
    return report?.worker === undefined ? { kind: 'undelivered' } : { kind: 'canceled', report };
  }
  if (!(cause instanceof ApplicationFailure)) throw cause;
  const report = cause.details?.[0] as Report | undefined;
  if (cause.type === ENDINGS.early) return { kind: 'undelivered' };
  if (cause.type === ENDINGS.expired) return { kind: 'expired' };
  if (cause.type === ENDINGS.returned) return { kind: 'returned' };
  if (report) return { kind: cause.type === ENDINGS.interrupted ? 'lost' : 'failed', report };
  // An operator failed the activity through Temporal itself.
  const now = Date.now();
  return {
    kind: 'failed',
    report: { startedAt: now, endedAt: now, worker: '', error: { message: cause.message } },
  };
}

/**
 * Puts one delivery on the tenant's queue and waits for its end. The server retries it only when the
 * gateway parks it: real failures come back marked non-retryable, and the run does its own backoff.
 */
export async function deliver(input: RunInput, handOff: HandOff, sequence: number): Promise<Outcome> {
  const { identity, template } = input;
  const { opensAt, closesAt } = handOff.gate;
  const expiresByItself = identity.trigger === 'JOB' && closesAt !== undefined;
  try {
    const report = await scheduleActivity<Report>(template.handler, [deliveryOf(input, handOff.attempt)], {
      activityId: activityIdOf(handOff, sequence),
      taskQueue: tenantTaskQueue(identity.tenantId, template.queue),
      startToCloseTimeout: template.timeoutMs,
      heartbeatTimeout: template.heartbeatTimeoutMs,
      scheduleToStartTimeout: expiresByItself ? closesAt - Math.max(opensAt, Date.now()) : undefined,
      retry: { nonRetryableErrorTypes: ['TemporalTimeout:StartToClose', 'TemporalTimeout:Heartbeat'] },
      cancellationType: 'WAIT_CANCELLATION_COMPLETED',
      allowEagerDispatch: false,
      summary: `attempt ${handOff.attempt}`,
    });
    return { kind: 'succeeded', report };
  } catch (error) {
    const cause = error instanceof ActivityFailure ? error.cause : error;
    return cause instanceof TimeoutFailure ? outcomeOfTimeout(cause, input, handOff) : outcomeOf(cause);
  }
}
