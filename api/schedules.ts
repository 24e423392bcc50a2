import type { Client } from '@temporalio/client';
import { z } from 'zod';
import { pageSchema } from '../domain/api/page';
import {
  pauseRequestSchema,
  resumeRequestSchema,
  runNowRequestSchema,
  scheduleQuerySchema,
  scheduleRequestSchema,
  scheduleSchema,
} from '../domain/api/schedule';
import { scheduleIdSchema } from '../domain/name';
import { preview, previewResultSchema, previewSchema } from '../domain/calendar/preview';
import { digestOf } from '../domain/digest';
import { runSchema } from '../domain/run/run';
import type { Change } from '../domain/schedule/command';
import type { ScheduleMemo } from '../workflows/messages/schedule';
import { LIST_DEADLINE_MS } from './listing';
import { notFound } from './problem';
import { idempotencyHeaders, preconditionHeaders, tokenOf } from './request-headers';
import { type Answer, route, type TenantContext } from './route';
import { requestRun } from './run-requests';
import { changeSchedule } from './schedule-changes';
import { completeSchedule, listSchedules } from './schedule-reading';
import { accepted } from './schedule-refusal';
import { StoredSchedule } from './schedule-store';

export const scheduleParams = z.object({ id: scheduleIdSchema });

const one = { path: '/v1/schedules/{id}', auth: 'tenant', params: scheduleParams } as const;

async function answerWith(client: Client, id: string, memo: ScheduleMemo | undefined): Promise<Answer> {
  const schedule = memo && (await completeSchedule(client, memo));
  if (!schedule) throw notFound('schedule', id);
  return { body: schedule, headers: { ETag: schedule.etag } };
}

async function answerChange(context: TenantContext, id: string, change: Change): Promise<Answer> {
  const { reply, memo } = await changeSchedule(context, id, change);
  const { created } = accepted(reply, id);
  if (change.type === 'delete') return { status: 204 };
  if (change.type === 'put' && memo?.schedule.digest === change.digest) {
    memo.schedule = { ...memo.schedule, definition: change.definition, payloadOmitted: false };
  }
  return { ...(await answerWith(context.client, id, memo)), status: created ? 201 : 200 };
}

export const scheduleRoutes = [
  route({
    ...one,
    method: 'put',
    name: 'putSchedule',
    summary: 'Create or replace a schedule',
    headers: preconditionHeaders,
    body: scheduleRequestSchema,
    exampleBody: { cron: '0 2 * * *', timezone: 'America/New_York', handler: 'settle' },
    responses: { 200: scheduleSchema, 201: scheduleSchema },
    handle(call) {
      const { paused, ...definition } = call.body;
      const change = { definition, digest: digestOf(definition), paused, ifMatch: call.headers['if-match'] };
      return answerChange(call, call.params.id, { type: 'put', ...change });
    },
  }),
  route({
    ...one,
    method: 'get',
    name: 'getSchedule',
    summary: 'Read a schedule',
    responses: { 200: scheduleSchema },
    handle: async ({ client, tenant, params: { id } }) =>
      answerWith(client, id, await new StoredSchedule(client, tenant.id, id).describe()),
  }),
  route({
    ...one,
    method: 'delete',
    name: 'deleteSchedule',
    summary: 'Delete a schedule. What has not started is cancelled, and history stays',
    headers: preconditionHeaders,
    responses: { 204: null },
    handle: (call) =>
      answerChange(call, call.params.id, { type: 'delete', ifMatch: call.headers['if-match'] }),
  }),
  route({
    method: 'get',
    path: '/v1/schedules',
    auth: 'tenant',
    name: 'listSchedules',
    summary: 'List schedules',
    query: scheduleQuerySchema,
    responses: { 200: pageSchema(scheduleSchema) },
    deadlineMs: LIST_DEADLINE_MS,
    handle: async (call) => ({ body: await listSchedules(call, call.query) }),
  }),
  route({
    ...one,
    method: 'post',
    path: `${one.path}/pause`,
    name: 'pauseSchedule',
    summary: 'Pause a schedule',
    headers: preconditionHeaders,
    body: pauseRequestSchema,
    responses: { 200: scheduleSchema },
    handle: (call) =>
      answerChange(call, call.params.id, { type: 'pause', ...call.body, ifMatch: call.headers['if-match'] }),
  }),
  route({
    ...one,
    method: 'post',
    path: `${one.path}/resume`,
    name: 'resumeSchedule',
    summary: 'Resume a schedule',
    headers: preconditionHeaders,
    body: resumeRequestSchema,
    responses: { 200: scheduleSchema },
    handle: (call) =>
      answerChange(call, call.params.id, { type: 'resume', ...call.body, ifMatch: call.headers['if-match'] }),
  }),
  route({
    ...one,
    method: 'post',
    path: `${one.path}/runs`,
    name: 'runScheduleNow',
    summary: 'Run a schedule now, paused or not. Its next fire does not move',
    headers: idempotencyHeaders,
    body: runNowRequestSchema,
    responses: { 201: runSchema },
    async handle(call) {
      const { params, headers, body } = call;
      const request = { ...body, token: tokenOf(headers, 'run'), requestDigest: digestOf(body) };
      return { status: 201, body: await requestRun(call, params.id, headers, request) };
    },
  }),
  route({
    method: 'post',
    path: '/v1/preview',
    auth: 'tenant',
    name: 'preview',
    summary: 'List the fires of a timing, and save nothing',
    body: previewSchema,
    exampleBody: { cron: '0 2 * * *', timezone: 'America/New_York', count: 3 },
    responses: { 200: previewResultSchema },
    handle: ({ body }) => ({ body: preview(body, Date.now()) }),
  }),
];
