import { z } from 'zod';
import { pageSchema } from '../domain/api/page';
import { runQuerySchema } from '../domain/api/run';
import { runSchema } from '../domain/run/run';
import { LIST_DEADLINE_MS } from './listing';
import { found } from './problem';
import { idempotencyHeaders } from './request-headers';
import { route } from './route';
import { answerCancel } from './run-cancel';
import { completeRun, findRun, listRuns } from './run-reading';
import { retryRun } from './run-requests';

const one = { path: '/v1/runs/{id}', auth: 'tenant', params: z.object({ id: z.string() }) } as const;

export const runRoutes = [
  route({
    method: 'get',
    path: '/v1/runs',
    auth: 'tenant',
    name: 'listRuns',
    summary: 'List runs: open ones first, then the most recently ended',
    query: runQuerySchema,
    responses: { 200: pageSchema(runSchema) },
    deadlineMs: LIST_DEADLINE_MS,
    handle: async (call) => ({ body: await listRuns(call, call.tenant.id, call.query) }),
  }),
  route({
    ...one,
    method: 'get',
    name: 'getRun',
    summary: 'Read a run, with its payload and its result',
    responses: { 200: runSchema },
    async handle(call) {
      const { id } = call.params;
      return { body: await completeRun(call.client, found(await findRun(call, id), 'run', id)) };
    },
  }),
  route({
    ...one,
    method: 'post',
    path: `${one.path}/cancel`,
    name: 'cancelRun',
    summary: 'Cancel a run. 202 means that a worker has it, and has been told',
    responses: { 200: runSchema, 202: runSchema },
    handle: async (call) => found(await answerCancel(call, call.params.id), 'run', call.params.id),
  }),
  route({
    ...one,
    method: 'post',
    path: `${one.path}/retry`,
    name: 'retryRun',
    summary: 'Make a new run from a failed, cancelled, missed or skipped one',
    headers: idempotencyHeaders,
    responses: { 201: runSchema },
    async handle(call) {
      const original = found(await findRun(call, call.params.id), 'run', call.params.id);
      return { status: 201, body: await retryRun(call, original, call.headers) };
    },
  }),
];
