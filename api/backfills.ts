import { z } from 'zod';
import { type Backfill, backfillRequestSchema, backfillSchema } from '../domain/api/backfill';
import { pageSchema } from '../domain/api/page';
import { backfillOf } from '../domain/api/schedule-view';
import { notFound } from './problem';
import { idempotencyConflict, idempotencyHeaders, tokenOf } from './request-headers';
import { route, type TenantContext } from './route';
import { accepted } from './schedule-refusal';
import { StoredSchedule } from './schedule-store';
import { scheduleParams } from './schedules';
import { checkIndexable } from './validation';

const all = { path: '/v1/schedules/{id}/backfills', auth: 'tenant', params: scheduleParams } as const;
const one = {
  path: `${all.path}/{backfillId}`,
  auth: 'tenant',
  params: scheduleParams.extend({ backfillId: z.string().max(100) }),
} as const;

/** Newest first. */
async function backfillsOf({ client, tenant }: TenantContext, scheduleId: string): Promise<Backfill[]> {
  const state = await new StoredSchedule(client, tenant.id, scheduleId).liveState();
  if (!state) throw notFound('schedule', scheduleId);
  return state.backfills.map((backfill) => backfillOf(scheduleId, backfill)).reverse();
}

export const backfillRoutes = [
  route({
    ...all,
    method: 'post',
    name: 'startBackfill',
    summary: 'Run each fire of a past range, in order',
    headers: idempotencyHeaders,
    body: backfillRequestSchema,
    responses: { 202: backfillSchema },
    async handle({ client, tenant, params: { id }, headers, body }) {
      checkIndexable('from', body.from);
      const [fromAt, toAt] = [Date.parse(body.from), Date.parse(body.to)];
      const command = { type: 'backfill', id: tokenOf(headers, 'backfill'), fromAt, toAt } as const;
      const { reply } = await new StoredSchedule(client, tenant.id, id).send(command);
      const { backfill } = accepted(reply, id);
      if (backfill?.fromAt !== fromAt || backfill.toAt !== toAt) throw idempotencyConflict();
      return { status: 202, body: backfillOf(id, backfill) };
    },
  }),
  route({
    ...all,
    method: 'get',
    name: 'listBackfills',
    summary: "List a schedule's latest backfills, all on one page",
    responses: { 200: pageSchema(backfillSchema) },
    handle: async (call) => ({ body: { items: await backfillsOf(call, call.params.id), nextCursor: null } }),
  }),
  route({
    ...one,
    method: 'get',
    name: 'getBackfill',
    summary: "Read a backfill's progress",
    responses: { 200: backfillSchema },
    async handle(call) {
      const { id, backfillId } = call.params;
      const backfill = (await backfillsOf(call, id)).find((each) => each.id === backfillId);
      if (!backfill) throw notFound('backfill', backfillId);
      return { body: backfill };
    },
  }),
  route({
    ...one,
    method: 'post',
    path: `${one.path}/cancel`,
    name: 'cancelBackfill',
    summary: 'Cancel a backfill and its open run',
    responses: { 200: backfillSchema },
    async handle({ client, tenant, params: { id, backfillId } }) {
      const stored = new StoredSchedule(client, tenant.id, id);
      const { reply } = await stored.send({ type: 'cancelBackfill', id: backfillId });
      if (reply.refused || !reply.backfill) throw notFound('backfill', backfillId);
      return { body: backfillOf(id, reply.backfill) };
    },
  }),
];
