import type { Page } from '../domain/api/page';
import { withinDeadline } from '../temporal-config/deadline';
import type { ExecutionInfo } from '../temporal-config/describe-workflow';
import { listExecutions } from '../temporal-config/visibility';
import { Cursors } from './cursor';
import { type Context, READ_DEADLINE_MS } from './route';

/** For a route that calls `listPage`, whose single calls have short deadlines. */
export const LIST_DEADLINE_MS = 30_000;
/** After this long a page is answered as it stands, with a cursor. */
const SEARCH_MS = 3000;
const MIN_SEARCHED_ROWS = 100;
const MAX_ROWS = 250;

export interface Listing<Item> {
  /** Names the list, its tenant and its filters. A cursor is good for that alone. */
  scope: unknown;
  conditions: string[];
  limit: number;
  cursor?: string;
  /** One entry for each row: its item, or undefined if on a closer look it does not belong. */
  read(rows: ExecutionInfo[]): Promise<Array<Item | undefined>>;
}

/** Visibility gives candidates. This reads on until the page is full, the rows end or time is up. */
export async function listPage<Item extends { id: string }>(
  { client, secret, previousSecret }: Context,
  { scope, conditions, limit, cursor, read }: Listing<Item>,
): Promise<Page<Item>> {
  const cursors = new Cursors({ secret, previousSecret }, scope);
  const stopAt = performance.now() + SEARCH_MS;
  let pageToken = cursors.open(cursor);
  const fetch = (size: number): ReturnType<typeof listExecutions> =>
    withinDeadline(client, READ_DEADLINE_MS, () => listExecutions(client, conditions, size, pageToken));

  // For a moment after a continue-as-new, one workflow can have two rows.
  const items = new Map<string, Item>();
  for (let size = Math.min(limit, MAX_ROWS); ;) {
    const { rows, nextPageToken } = await fetch(size);
    const entries = await read(rows);
    const found = entries.filter((entry) => entry !== undefined);
    const surplus = found[limit - items.size];
    if (surplus) {
      // A token exists only for the end of a page, so ask again for just the rows that fit.
      size = entries.indexOf(surplus);
      continue;
    }
    for (const item of found) items.set(item.id, item);
    pageToken = nextPageToken;
    if (!pageToken || items.size === limit || performance.now() > stopAt) break;
    size = Math.min(Math.max(limit - items.size, MIN_SEARCHED_ROWS), MAX_ROWS);
  }
  const isLast = !pageToken || (await fetch(1)).rows.length === 0;
  return { items: [...items.values()], nextCursor: isLast ? null : cursors.seal(pageToken) };
}
