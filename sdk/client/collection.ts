import type { Page, PageQuery } from '../../domain/api/page';
import type { CallOptions, Transport } from './transport';

/** Something that the API lists. */
export class Collection<Item, Query extends PageQuery> {
  constructor(
    protected readonly transport: Transport,
    private readonly route: string,
  ) {}

  /** Every item, fetched a page of `limit` at a time as the loop goes on. */
  list(query?: Query, options?: CallOptions): AsyncGenerator<Item> {
    return this.transport.items(this.route, query, options);
  }

  page(query?: Query, options?: CallOptions): Promise<Page<Item>> {
    return this.transport.json('GET', this.route, { ...options, query });
  }
}
