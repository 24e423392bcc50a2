import { type RunDescription, runOf } from '../domain/run/description';
import { isRunIdOf } from '../domain/ids';
import { cancelRun } from '../workflows/messages/run';
import { unlessClosed } from './closed-workflow';
import { ApiError } from './problem';
import type { Answer, TenantContext } from './route';
import { findRun } from './run-reading';

/** The run, if this call saw it end. */
async function requestCancel(context: TenantContext, runId: string): Promise<RunDescription | undefined> {
  const run = await unlessClosed(context.client.workflow.getHandle(runId).executeUpdate(cancelRun));
  // A job that is being replaced is withdrawn, and lives on in its next workflow run.
  if (run === 'WITHDRAWN') return requestCancel(context, runId);
  if (run === undefined || run === 'RUNNING') return undefined;
  if (run.header.jobId !== undefined) context.admission.release(context.tenant.id, runId, ['pendingJobs']);
  return run;
}

/** 200 only when no attempt is running and none will start. Undefined if the tenant has no such run. */
export async function answerCancel(context: TenantContext, runId: string): Promise<Answer | undefined> {
  if (!isRunIdOf(context.tenant.id, runId)) return undefined;
  const description = (await requestCancel(context, runId)) ?? (await findRun(context, runId));
  if (!description || description.progress.withdrawn) return undefined;
  const run = runOf(description, Date.now());
  if (run.state === 'CANCELED') return { body: run };
  if (run.endedAt === undefined) return { status: 202, body: run };
  throw new ApiError('run_ended', `It is too late: the run has ended as ${run.state}`, { state: run.state });
}
