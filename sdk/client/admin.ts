import type {
  AdminAlertQuery,
  AdminRun,
  AdminRunQuery,
  AdminTenant,
  AdminTenantChange,
  Alert,
  CreatedKey,
  CreatedTenant,
  PageQuery,
  TenantRequest,
} from './api';
import { Collection } from './collection';
import { type CallOptions, path, type Transport } from './transport';

/** The calls that take the admin key. */
export class Admin {
  readonly tenants: Tenants;
  readonly runs: Collection<AdminRun, AdminRunQuery>;
  readonly alerts: Collection<Alert, AdminAlertQuery>;

  constructor(private readonly transport: Transport) {
    this.tenants = new Tenants(transport);
    this.runs = new Collection(transport, '/v1/admin/runs');
    this.alerts = new Collection(transport, '/v1/admin/alerts');
  }

  /** In Prometheus' text format. */
  async metrics(options?: CallOptions): Promise<string> {
    return String((await this.transport.request('GET', '/metrics', options)).body);
  }
}

/** A key is shown once, so a call that makes one is not repeated when its answer is lost. */
export class Tenants extends Collection<AdminTenant, PageQuery> {
  constructor(transport: Transport) {
    super(transport, '/v1/admin/tenants');
  }

  create(body: TenantRequest, options?: CallOptions): Promise<CreatedTenant> {
    return this.transport.json('POST', '/v1/admin/tenants', { ...options, body, isRepeatable: false });
  }

  async get(id: string, options?: CallOptions): Promise<AdminTenant> {
    return this.transport.json('GET', path`/v1/admin/tenants/${id}`, options);
  }

  async update(id: string, body: AdminTenantChange, options?: CallOptions): Promise<AdminTenant> {
    return this.transport.json('PATCH', path`/v1/admin/tenants/${id}`, { ...options, body });
  }

  /** Holds the tenant's runs, and drops none. */
  suspend(id: string, options?: CallOptions): Promise<AdminTenant> {
    return this.update(id, { suspended: true }, options);
  }

  restore(id: string, options?: CallOptions): Promise<AdminTenant> {
    return this.update(id, { suspended: false }, options);
  }

  async addKey(id: string, options?: CallOptions): Promise<CreatedKey> {
    return this.transport.json('POST', path`/v1/admin/tenants/${id}/keys`, {
      ...options,
      isRepeatable: false,
    });
  }

  async revokeKey(id: string, keyId: string, options?: CallOptions): Promise<void> {
    await this.transport.request('DELETE', path`/v1/admin/tenants/${id}/keys/${keyId}`, options);
  }
}
