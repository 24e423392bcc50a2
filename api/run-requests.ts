import { jobRetryRunId, requestedRunId } from '../domain/ids';
import { type RunDescription, runOf, stateOf } from '../domain/run/description';
import { jobRetryInput } from '../domain/run/job';
import type { Run, RunState } from '../domain/run/run';
import type { RunCommand } from '../domain/schedule/command';
import { readRunHistory } from '../temporal-config/run-history';
import { startJobRun } from './job-store';
import { ApiError, unavailable } from './problem';
import { idempotencyConflict, type IdempotencyHeaders, tokenOf } from './request-headers';
import type { TenantContext } from './route';
import { completeRun, findRun } from './run-reading';
import { accepted } from './schedule-refusal';
import { StoredSchedule } from './schedule-store';

const RETRYABLE: RunState[] = ['FAILED', 'CANCELED', 'MISSED', 'SKIPPED_OVERLAP'];

/** The run that an earlier call with the same key made, or else the one that `make` makes under that id. */
async function once(
  context: TenantContext,
  runId: string,
  headers: IdempotencyHeaders,
  make: () => Promise<unknown>,
): Promise<RunDescription> {
  const findOrMake = async (): Promise<RunDescription | undefined> => {
    const earlier = headers['idempotency-key'] === undefined ? undefined : await findRun(context, runId);
    return earlier ?? make().then(() => findRun(context, runId));
  };
  const run = await context.turns.take(runId, findOrMake);
  if (!run)
    throw unavailable('The run was accepted but cannot be read yet: repeat the call with the same key');
  return run;
}

/** Every run of a schedule is made by the schedule, which judges its overlap. */
export async function requestRun(
  context: TenantContext,
  scheduleId: string,
  headers: IdempotencyHeaders,
  request: Omit<RunCommand, 'type'>,
): Promise<Run> {
  const { client, tenant } = context;
  const run = await once(context, requestedRunId(tenant.id, scheduleId, request.token), headers, async () => {
    const { reply } = await new StoredSchedule(client, tenant.id, scheduleId).send({
      type: 'run',
      ...request,
    });
    if (reply.refused === 'not_found' && request.retry) {
      throw new ApiError('not_retryable', `The run's schedule, ${scheduleId}, has been deleted`);
    }
    accepted(reply, scheduleId);
  });
  if (run.header.requestDigest !== request.requestDigest) throw idempotencyConflict();
  return completeRun(client, run);
}

export async function retryRun(
  context: TenantContext,
  original: RunDescription,
  headers: IdempotencyHeaders,
): Promise<Run> {
  const state = stateOf(original, Date.now());
  if (!RETRYABLE.includes(state)) {
    const detail = `The run is ${state}: only one that is ${RETRYABLE.join(', ')} can be retried`;
    throw new ApiError('not_retryable', detail, { state });
  }
  const { scheduleId, jobId = '', scheduledAt, idempotencyKey, covers } = original.header;
  const { input } = await readRunHistory(context.client, original.id);
  const { payload } = input.template;
  const token = tokenOf(headers, 'retry', original.id);
  if (scheduleId !== undefined) {
    const retry = { scheduledAt, idempotencyKey, covers, retryOf: original.id };
    return requestRun(context, scheduleId, headers, { token, payload, retry });
  }
  const runId = jobRetryRunId(context.tenant.id, jobId, token);
  const run = await once(context, runId, headers, () =>
    startJobRun(context, runId, jobRetryInput(input, original.id, Date.now())),
  );
  return { ...runOf(run, Date.now()), payload };
}
