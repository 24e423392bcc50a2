import { defineUpdate } from '@temporalio/workflow';
import type { StoredKey, Tenant, TenantChange } from '../../domain/tenant';

/** The memo field that mirrors a tenant's whole state, so that reading it needs no worker. */
export const TENANT_MEMO = 'tenant';

export const MAX_KEYS = 20;

/** The `type` of the failure with which an update is refused. */
export const TENANT_REFUSALS = { tooManyKeys: 'TooManyKeys', unknownKey: 'UnknownKey' } as const;

export const changeTenantUpdate = defineUpdate<Tenant, [TenantChange]>('change');
export const addKeyUpdate = defineUpdate<Tenant, [StoredKey]>('addKey');
export const revokeKeyUpdate = defineUpdate<Tenant, [keyId: string]>('revokeKey');
