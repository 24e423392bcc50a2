import type { OwnTenant, OwnTenantChange, Page, Queue, QueueQuery } from './api';
import type { CallOptions, Transport } from './transport';

/** The tenant whose key the client has. */
export class Tenant {
  constructor(private readonly transport: Transport) {}

  get(options?: CallOptions): Promise<OwnTenant> {
    return this.transport.json('GET', '/v1/tenant', options);
  }

  update(body: OwnTenantChange, options?: CallOptions): Promise<OwnTenant> {
    return this.transport.json('PATCH', '/v1/tenant', { ...options, body });
  }
}

export class Queues {
  constructor(private readonly transport: Transport) {}

  async *list(query?: QueueQuery, options?: CallOptions): AsyncGenerator<Queue> {
    yield* (await this.page(query, options)).items;
  }

  /** There is only ever one. */
  page(query?: QueueQuery, options?: CallOptions): Promise<Page<Queue>> {
    return this.transport.json('GET', '/v1/queues', { ...options, query });
  }
}
