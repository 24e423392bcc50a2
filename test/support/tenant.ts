import { randomBytes } from 'node:crypto';
import type { Quotas } from '../../domain/tenant';
import { type Caller, caller } from './http';
import { sharedStack } from './shared';
import type { Endpoints } from './stack';
import {
  type Handlers,
  startTenantWorker,
  type TenantWorker,
  type TenantWorkerOptions,
} from './tenant-worker';

export interface TestTenant extends Caller {
  id: string;
  key: string;
  worker(handlers: Handlers, options?: TenantWorkerOptions): Promise<TenantWorker>;
}

/** Calls the API with the admin key. */
export function admin(stack: Endpoints = sharedStack()): Caller {
  return caller(stack.apiUrl, stack.adminKey);
}

export async function newTenant(
  stack: Endpoints = sharedStack(),
  { id = `t-${randomBytes(5).toString('hex')}`, quotas }: { id?: string; quotas?: Partial<Quotas> } = {},
): Promise<TestTenant> {
  const { status, body } = await admin(stack).post('/v1/admin/tenants', { id, quotas });
  if (status !== 201) throw new Error(`Creating tenant ${id} answered ${status}: ${JSON.stringify(body)}`);
  return tenantWithKey(stack, id, body.apiKey);
}

export function tenantWithKey(
  stack: Pick<Endpoints, 'apiUrl' | 'gatewayAddress'>,
  id: string,
  key: string,
): TestTenant {
  return {
    id,
    key,
    ...caller(stack.apiUrl, key),
    worker: (handlers, options) =>
      startTenantWorker({ address: stack.gatewayAddress, apiKey: key }, handlers, options),
  };
}
