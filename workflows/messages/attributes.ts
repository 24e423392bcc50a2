import type { SearchAttributePair } from '@temporalio/common';
import { listKey } from '../../domain/ids';
import { ATTRIBUTES } from '../../temporal-config/names';

type Values = { [Name in keyof typeof ATTRIBUTES]?: string | string[] | boolean | Date | null };

/** For an execution that is no longer anything to list or watch: its row would slow searches until retention ends. */
export const UNLISTED = { list: null, listState: null, dueAt: null } satisfies Values;

/** A state, with the lists that it puts a schedule or a run in. */
export function inState(type: 'schedule' | 'run', tenantId: string, state: string): Values {
  if (state === 'DELETED' || state === 'WITHDRAWN') return { state, ...UNLISTED };
  return { state, list: listKey(tenantId, type), listState: listKey(tenantId, state) };
}

/** Search attributes by their names in `ATTRIBUTES`. `undefined` is left out; in an upsert, `null` removes. */
export function attributePairs(values: Values): SearchAttributePair[] {
  return Object.entries(values)
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => ({ key: ATTRIBUTES[name as keyof Values], value }) as SearchAttributePair);
}
