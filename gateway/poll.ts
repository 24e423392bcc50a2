import { setTimeout as sleep } from 'node:timers/promises';
import { status } from '@grpc/grpc-js';
import type { temporal } from '@temporalio/proto';
import { handOffOf, passage } from '../domain/hand-off';
import { tenantTaskQueue } from '../domain/ids';
import { MAX_NAME_LENGTH, nameSchema } from '../domain/name';
import { epochMs } from '../temporal-config/timestamp';
import { type Call, clip, type Task, WORKER_NAMESPACE } from './call';
import { end, park, write } from './endings';
import { joinHerd, noteParked } from './herd-members';
import { observeDelivery } from './metrics';
import { isStatus, Refusal } from './refusal';

type Request = temporal.api.workflowservice.v1.IPollActivityTaskQueueRequest;

const MAX_POLL_MS = 70_000;
/** The empty answer must reach the worker before its own deadline. */
const ANSWER_MARGIN_MS = 500;
/** Temporal refuses a poll with less than two seconds to live. */
const MIN_POLL_MS = 2500;
/** Temporal logs a warning for one with less than twenty. */
const MIN_REPOLL_MS = 21_000;
const RECHECK_MS = 1000;
const CATCH_UP_MS = 100;
const MAX_IDENTITY_BYTES = 200;
const NO_TASK: Task = {};

const queueSchema = nameSchema(MAX_NAME_LENGTH);

function queueOf({ taskQueue }: Request): string {
  const { data, error } = queueSchema.safeParse(taskQueue?.name);
  if (data) return data;
  const name = JSON.stringify(clip(taskQueue?.name, 100));
  const message = `Task queue ${name} ${error?.issues[0]?.message}: poll the "queue" that your schedules and jobs name`;
  throw new Refusal(status.INVALID_ARGUMENT, message);
}

/** Built anew from the two fields that a tenant may choose. */
function pollTemporal(call: Call, queue: string, identity: string, endAt: number): Promise<Task> {
  const { client, tenant } = call;
  const taskQueue = { name: tenantTaskQueue(tenant.id, queue), kind: 1 };
  const request = { namespace: client.options.namespace, taskQueue, identity };
  return client.withAbortSignal(call.signal(), () =>
    client.withDeadline(endAt, () => client.workflowService.pollActivityTaskQueue(request)),
  );
}

/** Halfway to the first instant at which the server could time the delivery out. */
function safeUntilAt(task: Task): number {
  const silenceMs = Math.min(epochMs(task.heartbeatTimeout) || Infinity, epochMs(task.startToCloseTimeout));
  return epochMs(task.startedTime) + silenceMs / 2;
}

/** A gateway that was frozen can hold a task that has since timed out or been cancelled. */
async function isStillWanted(call: Call, task: Task, taskToken: Uint8Array): Promise<boolean> {
  if (Date.now() < safeUntilAt(task)) return true;
  try {
    await write(call, (service, namespace) => service.recordActivityTaskHeartbeat({ namespace, taskToken }));
    return true;
  } catch (error) {
    if (isStatus(error, status.NOT_FOUND)) return false;
    throw error;
  }
}

/** Whether the task goes to the worker. If not, it has been given back. */
async function admit(call: Call, task: Task, taskToken: Uint8Array): Promise<boolean> {
  const { gate } = handOffOf(task.activityId ?? '');
  const startedAt = epochMs(task.startedTime);
  const verdict = passage(gate, startedAt);
  if (verdict === 'early') {
    // If our clock is ahead, this is too short, and the task is only turned back once more.
    const byOurClockMs = gate.opensAt - Date.now();
    const byServerClockMs = gate.opensAt - startedAt;
    await park(call, taskToken, byOurClockMs > 0 ? Math.min(byOurClockMs, byServerClockMs) : byServerClockMs);
    noteParked(call, task, gate.opensAt);
    return false;
  }
  if (verdict === 'expired') {
    await end(call, taskToken, 'expired');
    return false;
  }
  const tenant = await call.reauthenticate().catch(() => undefined);
  if (tenant && !tenant.suspended && !call.signal().aborted) return isStillWanted(call, task, taskToken);
  await end(call, taskToken, 'returned');
  return false;
}

/** The worker sees the run's own attempt number, and nothing of parking. */
function forWorker(call: Call, queue: string, task: Task, token: Uint8Array, worker: string): Task {
  const { workflowType, workflowExecution, activityType, activityId, input, pollerScalingDecision } = task;
  const { scheduledTime, currentAttemptScheduledTime, startedTime } = task;
  const { scheduleToCloseTimeout, startToCloseTimeout, heartbeatTimeout } = task;
  const ticket = {
    token,
    worker,
    startedAt: epochMs(startedTime),
    herd: joinHerd(call, queue, task, safeUntilAt(task)),
  };
  return {
    ...{ workflowType, workflowExecution, activityType, activityId, input, pollerScalingDecision },
    ...{ scheduledTime, currentAttemptScheduledTime, startedTime },
    ...{ scheduleToCloseTimeout, startToCloseTimeout, heartbeatTimeout },
    taskToken: call.tokens.wrap(call.tenant.id, ticket),
    workflowNamespace: WORKER_NAMESPACE,
    attempt: handOffOf(activityId ?? '').attempt,
  };
}

function idsOf({ tenant }: Call, task: Task): object {
  return { tenantId: tenant.id, runId: task.workflowExecution?.workflowId };
}

/** Waits until the tenant's reports are being stored again, and gives how long that took. */
async function catchUp({ limits, signal }: Call, giveUpAt: number): Promise<number> {
  const startedAt = Date.now();
  while (limits.isBehindOnWrites && Date.now() < giveUpAt && !signal().aborted) await sleep(CATCH_UP_MS);
  return Date.now() - startedAt;
}

/** One turn at Temporal's queue. Undefined if its task was not for the worker, who then waits on. */
async function takeTask(call: Call, queue: string, worker: string, endAt: number): Promise<Task | undefined> {
  const { bucket } = call.limits;
  const behindMs = await catchUp(call, endAt - 2 * MIN_POLL_MS);
  if (call.limits.isBehindOnWrites) return NO_TASK;
  if (!(await bucket.enter(queue, call.signal(), endAt - MIN_POLL_MS - Date.now()))) return NO_TASK;
  let isDelivered = false;
  try {
    // The worker was asking all the while.
    const polledAt = Date.now() - behindMs;
    const task = await pollTemporal(call, queue, worker, endAt);
    const token = task.taskToken;
    if (!token?.length) return { pollerScalingDecision: task.pollerScalingDecision };
    isDelivered = await admit(call, task, token).catch((error: unknown) => {
      // The run has ended meanwhile, or else the delivery times out and the run makes another.
      if (!isStatus(error, status.NOT_FOUND))
        call.log.warn({ ...idsOf(call, task), err: error }, 'Could not give a task back');
      return false;
    });
    if (!isDelivered) return undefined;
    observeDelivery(task, polledAt);
    call.log.debug(idsOf(call, task), 'Delivered a run');
    return forWorker(call, queue, task, token, worker);
  } catch (error) {
    if (call.signal().aborted || isStatus(error, status.DEADLINE_EXCEEDED)) return NO_TASK;
    throw error;
  } finally {
    bucket.leave(queue, isDelivered);
  }
}

export function poll(call: Call, request: Request): Promise<Task> {
  const queue = queueOf(request);
  const worker = clip(request.identity, MAX_IDENTITY_BYTES);
  const endAt = Math.min(call.deadlineAt - ANSWER_MARGIN_MS, Date.now() + MAX_POLL_MS);
  if (endAt - Date.now() < MIN_POLL_MS) {
    throw new Refusal(status.INVALID_ARGUMENT, 'A poll needs a deadline of at least three seconds');
  }
  const lastTryAt = Math.max(endAt - MIN_REPOLL_MS, (Date.now() + endAt - MIN_POLL_MS) / 2);

  return call.limits.poll(call.tenant, async () => {
    for (let { tenant } = call; Date.now() <= lastTryAt && !call.signal().aborted;) {
      const task = tenant.suspended
        ? await sleep(RECHECK_MS, undefined)
        : await takeTask(call, queue, worker, endAt);
      if (task) return task;
      tenant = await call.reauthenticate();
    }
    return NO_TASK;
  });
}
