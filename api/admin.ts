import { z } from 'zod';
import { pageQuerySchema, pageSchema } from '../domain/api/page';
import { adminRunQuerySchema, adminRunSchema } from '../domain/api/run';
import {
  type AdminTenant,
  adminTenantSchema,
  createdKeySchema,
  createdTenantSchema,
  tenantRequestSchema,
} from '../domain/api/tenant';
import { toInstant } from '../domain/instant';
import { type Tenant, tenantChangeSchema, tenantIdSchema } from '../domain/tenant';
import { checkWebhook } from './alerts';
import { Cursors } from './cursor';
import { LIST_DEADLINE_MS } from './listing';
import { ApiError, found, notFound } from './problem';
import { route } from './route';
import { listRuns } from './run-reading';
import { settingsOf } from './tenant';

const all = { path: '/v1/admin/tenants', auth: 'admin' } as const;
const one = { ...all, path: `${all.path}/{id}`, params: z.object({ id: tenantIdSchema }) } as const;

function adminTenantOf(tenant: Tenant): AdminTenant {
  const keys = tenant.keys.map(({ id, createdAt }) => ({ id, createdAt: toInstant(createdAt) }));
  return { ...settingsOf(tenant), keys };
}

export const adminRoutes = [
  route({
    ...all,
    method: 'post',
    name: 'createTenant',
    summary: 'Create a tenant and its first key',
    body: tenantRequestSchema,
    responses: { 201: createdTenantSchema },
    async handle({ tenants, body: { id, quotas } }) {
      const created = await tenants.create(id, quotas);
      if (!created) throw new ApiError('already_exists', `The tenant ${id} exists: add a key to it instead`);
      return { status: 201, body: { ...adminTenantOf(created.tenant), apiKey: created.apiKey } };
    },
  }),
  route({
    ...all,
    method: 'get',
    name: 'listTenants',
    summary: 'List tenants',
    query: pageQuerySchema,
    responses: { 200: pageSchema(adminTenantSchema) },
    async handle({ tenants, secret, previousSecret, query }) {
      const cursors = new Cursors({ secret, previousSecret }, 'tenants');
      const page = await tenants.list(query.limit, cursors.open(query.cursor));
      return {
        body: { items: page.tenants.map(adminTenantOf), nextCursor: cursors.seal(page.nextPageToken) },
      };
    },
  }),
  route({
    ...one,
    method: 'get',
    name: 'getTenant',
    summary: 'Read a tenant, with its usage',
    responses: { 200: adminTenantSchema },
    async handle({ tenants, admission, params: { id } }) {
      const tenant = found(await tenants.read(id, 0), 'tenant', id);
      return { body: { ...adminTenantOf(tenant), usage: await admission.usage(id) } };
    },
  }),
  route({
    ...one,
    method: 'patch',
    name: 'changeTenant',
    summary: 'Change quotas, or suspend or restore a tenant. Suspension holds runs and drops none',
    body: tenantChangeSchema,
    responses: { 200: adminTenantSchema },
    async handle(call) {
      const { tenants, params, body } = call;
      checkWebhook(call, body.alertWebhook);
      return { body: adminTenantOf(found(await tenants.change(params.id, body), 'tenant', params.id)) };
    },
  }),
  route({
    ...one,
    method: 'post',
    path: `${one.path}/keys`,
    name: 'addKey',
    summary: 'Add a key',
    responses: { 201: createdKeySchema },
    async handle({ tenants, params: { id } }) {
      const key = found(await tenants.addKey(id), 'tenant', id);
      return { status: 201, body: { ...key, createdAt: toInstant(key.createdAt) } };
    },
  }),
  route({
    ...one,
    method: 'delete',
    path: `${one.path}/keys/{keyId}`,
    name: 'revokeKey',
    summary: 'Revoke a key. It is dead everywhere within 5 seconds',
    params: one.params.extend({ keyId: z.string().max(100) }),
    responses: { 204: null },
    async handle({ tenants, params: { id, keyId } }) {
      if (!(await tenants.revokeKey(id, keyId))) throw notFound('key', keyId);
      return { status: 204 };
    },
  }),
  route({
    method: 'get',
    path: '/v1/admin/runs',
    auth: 'admin',
    name: 'listAllRuns',
    summary: 'List runs across tenants',
    query: adminRunQuerySchema,
    responses: { 200: pageSchema(adminRunSchema) },
    deadlineMs: LIST_DEADLINE_MS,
    async handle(call) {
      const { tenantId, ...query } = call.query;
      return { body: await listRuns(call, tenantId, query, ({ header }) => ({ tenantId: header.tenantId })) };
    },
  }),
];
