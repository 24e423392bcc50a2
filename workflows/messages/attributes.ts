import type { SearchAttributePair } from '@temporalio/common';
import { ATTRIBUTES } from '../../temporal-config/names';

type Values = { [Name in keyof typeof ATTRIBUTES]?: string | string[] | boolean | Date | null };

/** Search attributes by their names in `ATTRIBUTES`. `undefined` is left out; in an upsert, `null` removes. */
export function attributePairs(values: Values): SearchAttributePair[] {
  return Object.entries(values)
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => ({ key: ATTRIBUTES[name as keyof Values], value }) as SearchAttributePair);
}
