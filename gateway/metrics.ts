import { status } from '@grpc/grpc-js';
import { handOffOf } from '../domain/hand-off';
import { counter, secondsHistogram } from '../temporal-config/metrics';
import { epochMs } from '../temporal-config/timestamp';
import type { Task } from './call';

/** 2 is the promise. */
const BUCKETS = [0.05, 0.1, 0.25, 0.5, 1, 2, 5, 15, 60, 300];

const dispatchLag = secondsHistogram(
  'dispatch_lag',
  "From a run's instant to its first attempt, less the time in which no worker of its tenant was asking.",
  BUCKETS,
);
const deliveryLag = secondsHistogram(
  'delivery_lag',
  "From a run's instant to its first attempt, whatever it waited for.",
  BUCKETS,
);
const calls = counter('gateway_calls', "Calls from tenants' workers.", ['method', 'code']);

/**
 * The lags of a task that is delivered at `now`, to a poll that went out at `polledAt`. While the task
 * was on its queue and that poll was not, the wait was the tenant's: no free worker, or its dispatch rate.
 */
export function lagsOf(
  task: Task,
  polledAt: number,
  now: number,
): { dispatchMs: number; deliveryMs: number } | undefined {
  const { attempt, gate, untimed } = handOffOf(task.activityId ?? '');
  if (attempt !== 1 || untimed) return undefined;
  const queuedAt = Math.max(gate.opensAt, epochMs(task.scheduledTime));
  const deliveryMs = Math.max(0, now - gate.opensAt);
  return { deliveryMs, dispatchMs: Math.max(0, deliveryMs - Math.max(0, polledAt - queuedAt)) };
}

export function observeDelivery(task: Task, polledAt: number): void {
  const lags = lagsOf(task, polledAt, Date.now());
  if (!lags) return;
  dispatchLag.observe(lags.dispatchMs / 1000);
  deliveryLag.observe(lags.deliveryMs / 1000);
}

export function countCall(path: string, code: status): void {
  calls.inc({ method: path.slice(path.lastIndexOf('/') + 1), code: status[code] });
}
