import { z } from 'zod';
import {
  jobBatchRequestSchema,
  type JobBatchResult,
  jobBatchResultSchema,
  jobQuerySchema,
  MAX_BATCH_SIZE,
} from '../domain/api/job';
import { jobIdSchema } from '../domain/name';
import { pageSchema } from '../domain/api/page';
import { jobRunId } from '../domain/ids';
import { jobBodySchema } from '../domain/run/job';
import { runSchema } from '../domain/run/run';
import { putJob } from './job-store';
import { LIST_DEADLINE_MS } from './listing';
import { apiErrorOf, cutShort, found } from './problem';
import { route, type TenantContext } from './route';
import { answerCancel } from './run-cancel';
import { completeRun, findRun, listRuns } from './run-reading';
import { validated } from './validation';

const MAX_BATCH_BYTES = 8 * 1024 * 1024;
/** Each job also has a deadline of its own, so an outage is still answered promptly. */
const BATCH_DEADLINE_MS = 180_000;

const EXAMPLE = { delay: '30m', handler: 'expireCart', payload: { cartId: 8812 } };

const one = { path: '/v1/jobs/{id}', auth: 'tenant', params: z.object({ id: jobIdSchema }) } as const;
const itemSchema = jobBodySchema.safeExtend({ id: jobIdSchema });

type ItemResult = JobBatchResult['items'][number];

function idOf(item: unknown): string {
  const id = (item as { id?: unknown } | null)?.id;
  return typeof id === 'string' ? cutShort(id) : '';
}

/** A refusal is the item's own. An outage fails the whole batch, which is safe to repeat. */
async function putItem(context: TenantContext, item: unknown): Promise<ItemResult> {
  try {
    const { id, ...body } = validated(itemSchema, item, 'job');
    return { id, status: (await putJob(context, id, body)).status };
  } catch (error) {
    const { problem } = apiErrorOf(error);
    if (problem.status >= 500) throw error;
    return { id: idOf(item), status: problem.status, problem };
  }
}

/** The second mention of an id waits for a second round, so that it is put after the first. */
async function putBatch(context: TenantContext, items: unknown[]): Promise<ItemResult[]> {
  const rounds: number[][] = [];
  const mentions = new Map<string, number>();
  for (const [index, id] of items.map(idOf).entries()) {
    const round = mentions.get(id) ?? 0;
    mentions.set(id, round + 1);
    (rounds[round] ??= []).push(index);
  }
  const results: ItemResult[] = [];
  for (const round of rounds) {
    await context.fanOut(round, async (index) => (results[index] = await putItem(context, items[index])));
  }
  return results;
}

export const jobRoutes = [
  route({
    ...one,
    method: 'put',
    name: 'putJob',
    summary: 'Create a job, or replace one that is not yet due',
    body: jobBodySchema,
    exampleBody: EXAMPLE,
    responses: { 200: runSchema, 201: runSchema },
    handle: (call) => putJob(call, call.params.id, call.body),
  }),
  route({
    method: 'post',
    path: '/v1/jobs',
    auth: 'tenant',
    name: 'putJobs',
    summary: 'Put up to 1,000 jobs, each with a status of its own',
    body: jobBatchRequestSchema,
    describedBody: z.strictObject({ jobs: z.array(itemSchema).max(MAX_BATCH_SIZE) }),
    exampleBody: { jobs: [{ id: 'expire-cart-8812', ...EXAMPLE }] },
    responses: { 200: jobBatchResultSchema },
    maxBodyBytes: MAX_BATCH_BYTES,
    deadlineMs: BATCH_DEADLINE_MS,
    handle: async (call) => ({ body: { items: await putBatch(call, call.body.jobs) } }),
  }),
  route({
    method: 'get',
    path: '/v1/jobs',
    auth: 'tenant',
    name: 'listJobs',
    summary: 'List jobs, as their runs',
    query: jobQuerySchema,
    responses: { 200: pageSchema(runSchema) },
    deadlineMs: LIST_DEADLINE_MS,
    handle: async (call) => ({
      body: await listRuns(call, call.tenant.id, { ...call.query, trigger: ['JOB'] }),
    }),
  }),
  route({
    ...one,
    method: 'get',
    name: 'getJob',
    summary: 'Read a job, as its run',
    responses: { 200: runSchema },
    async handle(call) {
      const run = await findRun(call, jobRunId(call.tenant.id, call.params.id));
      return { body: await completeRun(call.client, found(run, 'job', call.params.id)) };
    },
  }),
  route({
    ...one,
    method: 'post',
    path: `${one.path}/cancel`,
    name: 'cancelJob',
    summary: 'Cancel a job. 202 means that a worker has it, and has been told',
    responses: { 200: runSchema, 202: runSchema },
    async handle(call) {
      const { id } = call.params;
      return found(await answerCancel(call, jobRunId(call.tenant.id, id)), 'job', id);
    },
  }),
];
