import { type Command, InvalidArgumentError } from 'commander';
import { DEFAULT_QUOTAS } from '../../domain/tenant';
import type { AdminTenant, NeverlostClient, OwnTenant, Quotas, Usage } from '../../sdk/client';
import { type ApiOptions, connect } from '../connect';
import { type Line, remark, show, type Span } from '../terminal/output';
import { details, table } from '../terminal/table';
import { localTime } from '../terminal/time';
import { stateSpan } from '../views/state';
import { define, defineCall } from './define';
import { assignment } from './values';
import { defineList, type ListOptions, showList } from './listing';

const QUOTA_HELP = `a quota (repeatable): ${Object.keys(DEFAULT_QUOTAS).join(', ')}`;

type QuotaOptions = ApiOptions & { quota?: Partial<Quotas> };

function tenantsOf(options: ApiOptions): NeverlostClient['admin']['tenants'] {
  return connect(options, 'adminKey').admin.tenants;
}

function quota(text: string, earlier: Partial<Quotas> = {}): Partial<Quotas> {
  const [name = '', value = ''] = Object.entries(assignment(text))[0] ?? [];
  if (!/^\s*\d+\s*$/.test(value))
    throw new InvalidArgumentError('Write a quota in digits, as in pendingJobs=100000.');
  return { ...earlier, [name]: Number(value) };
}

function statusOf({ suspended }: { suspended: boolean }): Span {
  return stateSpan(suspended ? 'SUSPENDED' : 'ACTIVE');
}

function tenantDetails(tenant: AdminTenant | Omit<OwnTenant, 'webhookSecret'>): Line[] {
  const quotas = table(Object.entries(tenant.quotas), {
    QUOTA: ([name]) => name,
    USED: ([name]) => tenant.usage?.[name as keyof Usage]?.toString(),
    LIMIT: ([, limit]) => String(limit),
  });
  const summary = details({
    Tenant: tenant.id,
    Status: statusOf(tenant),
    Webhook: tenant.alertWebhook ?? undefined,
    Keys:
      'keys' in tenant ? tenant.keys.map((key) => `${key.id}, made ${localTime(key.createdAt)}`) : undefined,
    Created: localTime(tenant.createdAt),
  });
  return [...summary, '', ...quotas];
}

/** The key is alone on standard output, so that a script can capture it. */
function showKey(options: ApiOptions, answer: { apiKey: string }, whose: string): void {
  remark([`${whose}, which is shown only this once:`]);
  show(options, answer, ({ apiKey }) => [apiKey]);
}

export function register(program: Command): void {
  const group = define(program, 'tenants', 'manage tenants, their quotas and keys (takes the admin key)', [
    'tenants create billing',
    'tenants update billing --quota activeSchedules=100000',
    'tenants whoami',
  ]).alias('tenant');

  defineList(group, 'list tenants', ['tenants list --all']).action((options: ListOptions) =>
    showList(options, {
      items: (page) => tenantsOf(options).list(page),
      view: (tenants) =>
        table(tenants, {
          ID: ({ id }) => id,
          STATUS: statusOf,
          KEYS: ({ keys }) => String(keys.length),
          CREATED: ({ createdAt }) => localTime(createdAt),
        }),
      none: 'No tenants found. Make one with "neverlost tenants create".',
    }),
  );

  defineCall(group, 'whoami', 'show your own tenant, with its quotas and usage (takes its key)', [
    'tenants whoami',
  ]).action(async (options: ApiOptions) => {
    const { webhookSecret, ...tenant } = await connect(options).tenant.get();
    show(options, tenant, tenantDetails);
  });

  defineCall(group, 'get <id>', 'show a tenant, with its keys, quotas and usage', ['tenants get billing'])
    .aliases(['view', 'describe'])
    .action(async (id: string, options: ApiOptions) =>
      show(options, await tenantsOf(options).get(id), tenantDetails),
    );

  defineCall(group, 'create <id>', 'create a tenant, and print its key', [
    'tenants create billing > billing.key',
  ])
    .option('--quota <name=value>', QUOTA_HELP, quota)
    .action(async (id: string, options: QuotaOptions) =>
      showKey(
        options,
        await tenantsOf(options).create({ id, quotas: options.quota }),
        `Created ${id}, with this key`,
      ),
    );

  defineCall(group, 'update <id>', "change a tenant's quotas", [
    'tenants update billing --quota dispatchPerSecond=5000',
  ])
    .requiredOption('--quota <name=value>', QUOTA_HELP, quota)
    .action(async (id: string, options: QuotaOptions) =>
      show(options, await tenantsOf(options).update(id, { quotas: options.quota }), tenantDetails),
    );

  defineCall(group, 'suspend <id>', "hold a tenant's runs; none is dropped", [
    'tenants suspend billing',
  ]).action(async (id: string, options: ApiOptions) =>
    show(options, await tenantsOf(options).suspend(id), () => [`Suspended ${id}. Its runs wait.`]),
  );

  defineCall(group, 'restore <id>', 'end a suspension', ['tenants restore billing'])
    .alias('resume')
    .action(async (id: string, options: ApiOptions) =>
      show(options, await tenantsOf(options).restore(id), () => [`Restored ${id}.`]),
    );

  defineCall(group, 'add-key <id>', 'make another key for a tenant, and print it', [
    'tenants add-key billing',
  ]).action(async (id: string, options: ApiOptions) => {
    const key = await tenantsOf(options).addKey(id);
    showKey(options, key, `Added key ${key.id} to ${id}`);
  });

  defineCall(group, 'revoke-key <id> <key-id>', 'revoke a key; "tenants get" lists their ids', [
    'tenants revoke-key billing 3f9a1c20',
  ]).action(async (id: string, keyId: string, options: ApiOptions) => {
    await tenantsOf(options).revokeKey(id, keyId);
    show(options, { id: keyId, revoked: true }, () => [`Revoked key ${keyId} of ${id}.`]);
  });
}
