import type { z } from 'zod';
import { adminAlertQuerySchema, type Alert, alertQuerySchema, alertSchema } from '../domain/api/alert';
import { type Page, pageSchema } from '../domain/api/page';
import { problemWithWebhook } from '../domain/alert/webhook-address';
import { type ExecutionInfo, memoField } from '../temporal-config/describe-workflow';
import { aside, inList, where } from '../temporal-config/visibility';
import { LIST_DEADLINE_MS, listPage } from './listing';
import { invalidField } from './problem';
import { type Context, route } from './route';

const list = {
  method: 'get',
  responses: { 200: pageSchema(alertSchema) },
  deadlineMs: LIST_DEADLINE_MS,
} as const;

/** Refuses at once a webhook that no post could ever reach. */
export function checkWebhook({ webhookAllow }: Context, webhook: string | null | undefined): void {
  const problem = webhook && problemWithWebhook(webhook, webhookAllow);
  if (problem) throw invalidField('alertWebhook', webhook, problem);
}

function alertOf(row: ExecutionInfo): Alert | undefined {
  const alert = memoField<Alert>(row, 'alert');
  return alert && { ...alert, webhook: memoField<Alert['webhook']>(row, 'webhook') };
}

function listAlerts(
  context: Context,
  { tenantId, type, limit, cursor }: z.output<typeof adminAlertQuerySchema>,
): Promise<Page<Alert>> {
  return listPage(context, {
    scope: ['alerts', tenantId, type],
    conditions: [inList('alert', tenantId), ...(type ? [aside(where('trigger', '=', type))] : [])],
    limit,
    cursor,
    read: async (rows) => rows.map(alertOf),
  });
}

export const alertRoutes = [
  route({
    ...list,
    path: '/v1/alerts',
    auth: 'tenant',
    name: 'listAlerts',
    summary: 'List your alerts: those still being posted first, then the newest',
    query: alertQuerySchema,
    handle: async (call) => ({ body: await listAlerts(call, { ...call.query, tenantId: call.tenant.id }) }),
  }),
  route({
    ...list,
    path: '/v1/admin/alerts',
    auth: 'admin',
    name: 'listAllAlerts',
    summary: 'List alerts across tenants',
    query: adminAlertQuerySchema,
    handle: async (call) => ({ body: await listAlerts(call, call.query) }),
  }),
];
