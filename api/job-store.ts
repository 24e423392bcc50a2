import { type Client, WorkflowExecutionAlreadyStartedError } from '@temporalio/client';
import { jobRunId } from '../domain/ids';
import { toInstant } from '../domain/instant';
import { type RunDescription, runOf, stateOf } from '../domain/run/description';
import type { RunInput } from '../domain/run/input';
import { type JobBody, jobInput, MAX_JOB_DELAY_MS } from '../domain/run/job';
import type { Run } from '../domain/run/run';
import { describeRun } from '../temporal-config/describe-run';
import { WORKFLOW_TYPES } from '../temporal-config/names';
import { QuotaExceededError } from '../tenants/admission';
import { headerOfRun, replaceJob, runStart, type RunWorkflow, wakeRun } from '../workflows/messages/run';
import { ApiError, invalidField } from './problem';
import type { TenantContext } from './route';
import { unlessClosed } from './closed-workflow';
import { checkIndexable } from './validation';

/** Temporal adds a second to the delay at each continue-as-new. This leaves room for other replicas' too. */
const DELAY_MARGIN_MS = 10_000;

type JobAnswer = { status: number; body: Run };

/** Starts a job or a retry of one, within the quota. If the id is taken, it gives the run that has it. */
export async function startJobRun(
  { client, admission, tenant }: TenantContext,
  workflowId: string,
  input: RunInput,
): Promise<RunDescription | undefined> {
  async function existingOr(error: unknown): Promise<RunDescription> {
    const existing = await describeRun(client, workflowId);
    if (!existing) throw error;
    return existing;
  }
  async function start(): Promise<RunDescription | undefined> {
    try {
      await client.workflow.start<RunWorkflow>(WORKFLOW_TYPES.run, {
        ...runStart(workflowId, input),
        startDelay: Math.max(0, input.enqueueAt - Date.now()),
      });
      return undefined;
    } catch (error) {
      if (error instanceof WorkflowExecutionAlreadyStartedError) return existingOr(error);
      throw error;
    }
  }
  try {
    return await admission.admit(tenant, {
      workflowId,
      wants: ['pendingJobs'],
      perform: start,
      holds: (existing) => (existing?.closedAt === undefined ? ['pendingJobs'] : []),
    });
  } catch (error) {
    // A job that exists needs no more room.
    if (error instanceof QuotaExceededError) return existingOr(error);
    throw error;
  }
}

function checkRunAt({ runAt }: JobBody, now: number): void {
  if (runAt === undefined) return;
  checkIndexable('runAt', runAt);
  const latestAt = now + MAX_JOB_DELAY_MS;
  if (Date.parse(runAt) <= latestAt) return;
  throw invalidField('runAt', runAt, `must be 30 days out at most, which is now ${toInstant(latestAt)}`);
}

/**
 * Temporal holds a workflow that continues as new until its predecessor's start delay has passed, so a
 * job that moves earlier must be woken. If we die before that, the caller has had no answer: its repeat
 * wakes the job, and with no repeat the watchdog does.
 */
async function wakeIfHeldPast(client: Client, run: RunDescription, neededAt: number): Promise<void> {
  if ((run.delayedUntilAt ?? 0) <= neededAt) return;
  await unlessClosed(client.workflow.getHandle(run.id).executeUpdate(wakeRun));
}

function canceled(jobId: string): ApiError {
  const detail = `The job ${jobId} was cancelled, and its id cannot be used again: choose another`;
  return new ApiError('job_canceled', detail, { state: 'CANCELED' });
}

/** A new job costs one call to Temporal: its answer is made from what was sent. */
async function createOrReplace(context: TenantContext, jobId: string, body: JobBody): Promise<JobAnswer> {
  const { client } = context;
  const now = Date.now();
  checkRunAt(body, now);
  const id = jobRunId(context.tenant.id, jobId);
  const input = jobInput(context.tenant.id, jobId, body, now);
  const fresh = { id, header: headerOfRun(input), progress: { attempts: [] }, createdAt: now };
  const answer = (status: number, run: RunDescription): JobAnswer => ({
    status,
    body: { ...runOf(run, Date.now()), payload: body.payload },
  });
  const isSame = ({ header }: RunDescription): boolean =>
    header.requestDigest === input.identity.requestDigest;

  let existing = await startJobRun(context, id, input);
  if (!existing) return answer(201, fresh);
  if (stateOf(existing, Date.now()) === 'SCHEDULED' && !(isSame(existing) && body.runAt !== undefined)) {
    const outcome = await unlessClosed(
      client.workflow.getHandle(id).executeUpdate(replaceJob, { args: [input] }),
    );
    const { idempotencyKey } = existing.header;
    if (outcome === 'replaced') {
      await wakeIfHeldPast(client, existing, input.enqueueAt - DELAY_MARGIN_MS);
      return answer(200, { ...fresh, header: { ...fresh.header, idempotencyKey } });
    }
    if (outcome === 'canceled') throw canceled(jobId);
    existing = (await describeRun(client, id)) ?? existing;
  }
  const state = stateOf(existing, Date.now());
  if (state === 'CANCELED') throw canceled(jobId);
  if (isSame(existing)) {
    await wakeIfHeldPast(client, existing, Math.max(existing.header.dueAt, Date.now()));
    return answer(200, existing);
  }
  const detail = `The job ${jobId} came due with another body, and can no longer be changed: choose another id`;
  throw new ApiError('job_conflict', detail, { state });
}

/** PUTs of one id take turns: each replacement aborts the updates that wait behind it. */
export function putJob(context: TenantContext, jobId: string, body: JobBody): Promise<JobAnswer> {
  return context.turns.take(jobRunId(context.tenant.id, jobId), () => createOrReplace(context, jobId, body));
}
