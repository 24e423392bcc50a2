import { status } from '@grpc/grpc-js';
import type { temporal } from '@temporalio/proto';
import type { Report } from '../domain/hand-off';
import { type Call, clip } from './call';
import { end, payloadsOf, write } from './endings';
import { completeInTurn } from './herd-members';
import { isStatus } from './refusal';
import { readResult } from './result';
import type { Ticket } from './task-token';

type Failure = temporal.api.failure.v1.IFailure;
type Heartbeat = temporal.api.workflowservice.v1.IRecordActivityTaskHeartbeatRequest;
type Completed = temporal.api.workflowservice.v1.IRespondActivityTaskCompletedRequest;
type Failed = temporal.api.workflowservice.v1.IRespondActivityTaskFailedRequest;
type Canceled = temporal.api.workflowservice.v1.IRespondActivityTaskCanceledRequest;

/** Ten attempts with their errors stand in a run's memo. */
const MAX_MESSAGE_BYTES = 1000;
const MAX_STACK_BYTES = 1500;
const MAX_TYPE_BYTES = 100;
/** The failure type that Temporal's SDK core, and our examples, give a handler cut off by a shutdown. */
const WORKER_SHUTDOWN = 'WorkerShutdown';
const SHUTDOWN_ERROR = { type: WORKER_SHUTDOWN, message: 'The worker shut down before the handler ended' };

function reportOf({ startedAt, worker }: Ticket): Report {
  return { startedAt, worker, endedAt: Math.max(startedAt, Date.now()) };
}

function errorOf(failure: Failure | null | undefined): Report['error'] {
  return {
    message: clip(failure?.message, MAX_MESSAGE_BYTES) || 'The handler failed and gave no message',
    type: clip(failure?.applicationFailureInfo?.type, MAX_TYPE_BYTES) || undefined,
    stack: clip(failure?.stackTrace, MAX_STACK_BYTES) || undefined,
  };
}

/** The worker's own details are dropped: no attempt resumes from them, and a timeout must show our stamp. */
export function heartbeat(call: Call, request: Heartbeat): Promise<{ cancelRequested: boolean }> {
  const { token: taskToken, startedAt, worker } = call.tokens.unwrap(call.tenant.id, request.taskToken);
  const beat = { taskToken, identity: worker, details: payloadsOf({ startedAt, worker }) };
  return call.limits.write(async () => {
    const answer = await write(call, (service, namespace) =>
      service.recordActivityTaskHeartbeat({ namespace, ...beat }),
    );
    return { cancelRequested: answer.cancelRequested };
  });
}

export async function completed(call: Call, request: Completed): Promise<object> {
  const ticket = call.tokens.unwrap(call.tenant.id, request.taskToken);
  const result = payloadsOf({ ...reportOf(ticket), ...readResult(request.result?.payloads?.[0]) });
  const report = { taskToken: ticket.token, identity: ticket.worker, result };
  await completeInTurn(call, ticket, () =>
    write(call, (service, namespace) => service.respondActivityTaskCompleted({ namespace, ...report })),
  );
  return {};
}

export async function failed(call: Call, { taskToken, failure }: Failed): Promise<object> {
  const ticket = call.tokens.unwrap(call.tenant.id, taskToken);
  const info = failure?.applicationFailureInfo;
  const report = {
    ...reportOf(ticket),
    error: errorOf(failure),
    nonRetryable: info?.nonRetryable || undefined,
  };
  const ending = info?.type === WORKER_SHUTDOWN ? 'interrupted' : 'failed';
  await call.limits.write(() => end(call, ticket.token, ending, report));
  return {};
}

export async function canceled(call: Call, request: Canceled): Promise<object> {
  const ticket = call.tokens.unwrap(call.tenant.id, request.taskToken);
  const report = reportOf(ticket);
  const cancel = { taskToken: ticket.token, identity: ticket.worker, details: payloadsOf(report) };
  await call.limits.write(async () => {
    try {
      await write(call, (service, namespace) =>
        service.respondActivityTaskCanceled({ namespace, ...cancel }),
      );
    } catch (error) {
      // Nobody asked for this cancel, so the worker is going away.
      if (!isStatus(error, status.INVALID_ARGUMENT)) throw error;
      await end(call, ticket.token, 'interrupted', { ...report, error: SHUTDOWN_ERROR });
    }
  });
  return {};
}
