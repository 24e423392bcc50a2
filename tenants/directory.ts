import type { Client } from '@temporalio/client';
import type { UpdateDefinition } from '@temporalio/common';
import { LRUCache } from 'lru-cache';
import { DEFAULT_QUOTAS, type Quotas, type Tenant, type TenantChange } from '../domain/tenant';
import { withinDeadline } from '../temporal-config/deadline';
import {
  addKeyUpdate,
  changeTenantUpdate,
  MAX_KEYS,
  revokeKeyUpdate,
  TENANT_REFUSALS,
} from '../workflows/messages/tenant';
import { claimedTenantId, holdsKey, newApiKey, toStoredKey } from './keys';
import { TenantRoster } from './roster';
import { describeTenant, listTenants, startTenant, type TenantPage, updateTenant } from './store';
import { isRefusal } from '../temporal-config/update-refusal';

const MAX_AGE_MS = 3000;
/** A key that the cached tenant lacks may be new from another replica, so a refusal needs a fresher look. */
const MAX_AGE_TO_REFUSE_MS = 500;
const LOAD_TIMEOUT_MS = 3000;
const CACHED_TENANTS = 20_000;

export class TooManyKeysError extends Error {
  override readonly name = 'TooManyKeysError';

  constructor() {
    super(`A tenant has ${MAX_KEYS} keys at most: revoke one first`);
  }
}

/** Age counts from the start of the load, so a slow answer does not lengthen a revoked key's life. */
interface Load {
  startedAt: number;
  tenant: Promise<Tenant | undefined>;
}

/**
 * Reads and changes tenants. Every method throws when Temporal cannot say. Reads have a deadline of
 * their own; writes and lists run under the caller's.
 */
export class TenantDirectory {
  private readonly loads = new LRUCache<string, Load>({ max: CACHED_TENANTS });
  private readonly roster: TenantRoster;

  constructor(private readonly client: Client) {
    this.roster = new TenantRoster(client);
  }

  /** Undefined for a wrong or revoked key. A suspended tenant's key is still right. */
  async authenticate(apiKey: string): Promise<Tenant | undefined> {
    const id = claimedTenantId(apiKey);
    if (id === undefined) return undefined;
    for (const maxAgeMs of [MAX_AGE_MS, MAX_AGE_TO_REFUSE_MS]) {
      const tenant = await this.read(id, maxAgeMs);
      if (tenant && holdsKey(tenant, apiKey)) return tenant;
    }
    return undefined;
  }

  /** Never trails this directory's own writes, and trails another's by `maxAgeMs` at most. */
  read(id: string, maxAgeMs = MAX_AGE_MS): Promise<Tenant | undefined> {
    const cached = this.loads.get(id);
    if (cached && performance.now() - cached.startedAt < maxAgeMs) return cached.tenant;

    const load = { startedAt: performance.now(), tenant: this.load(id) };
    this.loads.set(id, load);
    load.tenant.catch(() => {
      if (this.loads.peek(id) === load) this.loads.delete(id);
    });
    return load.tenant;
  }

  /** Undefined if the id is taken. */
  async create(
    id: string,
    quotas: Partial<Quotas> = {},
    apiKey = newApiKey(id),
  ): Promise<{ tenant: Tenant; apiKey: string } | undefined> {
    const createdAt = Date.now();
    const tenant: Tenant = {
      id,
      quotas: { ...DEFAULT_QUOTAS, ...quotas },
      suspended: false,
      keys: [toStoredKey(apiKey, createdAt)],
      createdAt,
    };
    const started = await startTenant(this.client, tenant).finally(() => this.loads.delete(id));
    this.roster.found(id);
    return started ? { tenant, apiKey } : undefined;
  }

  list(limit: number, pageToken?: string): Promise<TenantPage> {
    return listTenants(this.client, { limit, pageToken });
  }

  /** Undefined if there is no such tenant. */
  change(id: string, change: TenantChange): Promise<Tenant | undefined> {
    return this.update(id, changeTenantUpdate, change);
  }

  /** Undefined if there is no such tenant. Throws TooManyKeysError. */
  async addKey(id: string): Promise<{ id: string; apiKey: string; createdAt: number } | undefined> {
    const apiKey = newApiKey(id);
    const key = toStoredKey(apiKey, Date.now());
    try {
      const tenant = await this.update(id, addKeyUpdate, key);
      return tenant && { id: key.id, apiKey, createdAt: key.createdAt };
    } catch (error) {
      throw isRefusal(error, TENANT_REFUSALS.tooManyKeys) ? new TooManyKeysError() : error;
    }
  }

  /** False if there is no such tenant or key. */
  async revokeKey(id: string, keyId: string): Promise<boolean> {
    try {
      return (await this.update(id, revokeKeyUpdate, keyId)) !== undefined;
    } catch (error) {
      if (isRefusal(error, TENANT_REFUSALS.unknownKey)) return false;
      throw error;
    }
  }

  private load(id: string): Promise<Tenant | undefined> {
    // Callers share a load, so it must not inherit the first one's abort signal.
    return this.client.withAbortSignal(new AbortController().signal, () =>
      withinDeadline(this.client, LOAD_TIMEOUT_MS, async () => {
        if (!(await this.roster.mayExist(id))) return undefined;
        const tenant = await describeTenant(this.client, id);
        if (tenant) this.roster.found(id);
        else this.roster.missed();
        return tenant;
      }),
    );
  }

  private update<Argument>(
    id: string,
    update: UpdateDefinition<Tenant, [Argument]>,
    argument: Argument,
  ): Promise<Tenant | undefined> {
    // A write that failed may have applied, so the cache is dropped either way.
    return updateTenant(this.client, id, update, argument).finally(() => this.loads.delete(id));
  }
}
