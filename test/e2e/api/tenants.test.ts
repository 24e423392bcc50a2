import { adminTenantSchema, ownTenantSchema } from '../../../domain/api/tenant';
import { DEFAULT_QUOTAS } from '../../../domain/tenant';
import { caller } from '../../support/http';
import { sharedStack } from '../../support/shared';
import { admin, newTenant } from '../../support/tenant';
import { until } from '../../support/until';
import { answered, LATER, pagesOf } from './fixtures';

test('the admin creates, reads, lists and changes a tenant, and never sees a key again', async () => {
  const api = await newTenant(undefined, { quotas: { pendingJobs: 7 } });
  const path = `/v1/admin/tenants/${api.id}`;
  expect(await answered(409, admin().post('/v1/admin/tenants', { id: api.id }))).toMatchObject({
    code: 'already_exists',
  });
  await answered(201, api.put('/v1/jobs/j', LATER));
  await answered(200, admin().patch(path, { quotas: { dispatchBurst: 9 }, suspended: true }));

  const read = await answered(200, admin().get(path));
  expect(adminTenantSchema.parse(read)).toEqual(read);
  expect(read).toMatchObject({
    suspended: true,
    quotas: { ...DEFAULT_QUOTAS, pendingJobs: 7, dispatchBurst: 9 },
    usage: { pendingJobs: 1 },
  });
  await answered(201, api.put('/v1/jobs/while-suspended', LATER));
  await until('the tenant is listed', async () =>
    (await pagesOf(admin(), '/v1/admin/tenants?limit=20')).flat().some(({ id }) => id === api.id),
  );
  await answered(404, admin().get('/v1/admin/tenants/nobody'));
  await answered(404, admin().patch('/v1/admin/tenants/nobody', {}));
  await answered(404, admin().post('/v1/admin/tenants/nobody/keys'));
});

test('a revoked key is refused, and the tenant keeps its other one', async () => {
  const api = await newTenant();
  const path = `/v1/admin/tenants/${api.id}`;
  const [first] = (await answered(200, admin().get(path))).keys;
  const second = caller(sharedStack().apiUrl, (await answered(201, admin().post(`${path}/keys`))).apiKey);
  await answered(200, api.get('/v1/tenant'));

  await answered(204, admin().delete(`${path}/keys/${first.id}`));
  expect(await answered(401, api.get('/v1/tenant'))).toMatchObject({ code: 'unauthorized' });
  await answered(200, second.get('/v1/tenant'));
  await answered(404, admin().delete(`${path}/keys/${first.id}`));
});

test('a tenant sets and removes its webhook, and has a secret of its own', async () => {
  const [api, other] = await Promise.all([newTenant(), newTenant()]);
  const alertWebhook = `${sharedStack().apiUrl}/healthz`;
  await answered(200, api.patch('/v1/tenant', { alertWebhook }));
  const own = ownTenantSchema.parse((await api.get('/v1/tenant')).body);
  expect(own).toMatchObject({ id: api.id, alertWebhook, webhookSecret: expect.stringMatching(/^whsec_/) });
  expect((await other.get('/v1/tenant')).body.webhookSecret).not.toBe(own.webhookSecret);
  expect(await answered(200, api.patch('/v1/tenant', { alertWebhook: null }))).toMatchObject({
    alertWebhook: null,
  });
});
