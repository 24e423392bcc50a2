import { type OwnTenant, ownTenantChangeSchema, ownTenantSchema } from '../domain/api/tenant';
import { toInstant } from '../domain/instant';
import type { Tenant } from '../domain/tenant';
import { webhookSecretOf } from '../tenants/keys';
import { checkWebhook } from './alerts';
import { found } from './problem';
import { type Context, route } from './route';

const own = { path: '/v1/tenant', auth: 'tenant', responses: { 200: ownTenantSchema } } as const;

/** What both the tenant and the admin see. */
export function settingsOf(tenant: Tenant): Omit<OwnTenant, 'usage' | 'webhookSecret'> {
  const { id, quotas, suspended, alertWebhook = null, createdAt } = tenant;
  return { id, quotas, suspended, alertWebhook, createdAt: toInstant(createdAt) };
}

async function ownTenantOf({ admission, secret }: Context, tenant: Tenant): Promise<OwnTenant> {
  const usage = await admission.usage(tenant.id);
  return { ...settingsOf(tenant), usage, webhookSecret: webhookSecretOf(secret, tenant.id) };
}

export const tenantRoutes = [
  route({
    ...own,
    method: 'get',
    name: 'getOwnTenant',
    summary: 'Read your quotas, usage and webhook',
    async handle(call) {
      const { id } = call.tenant;
      // The tenant that came with the key may be seconds old, and a read by id never trails a write.
      return { body: await ownTenantOf(call, found(await call.tenants.read(id, 0), 'tenant', id)) };
    },
  }),
  route({
    ...own,
    method: 'patch',
    name: 'changeOwnTenant',
    summary: 'Set your webhook for alerts, or remove it with null',
    body: ownTenantChangeSchema,
    async handle(call) {
      const { id } = call.tenant;
      checkWebhook(call, call.body.alertWebhook);
      return { body: await ownTenantOf(call, found(await call.tenants.change(id, call.body), 'tenant', id)) };
    },
  }),
];
