import { hash } from 'node:crypto';

function withSortedKeys(_key: string, value: unknown): unknown {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** 128 bits, as hex, that two JSON values share only if they are equal but for the order of keys. */
export function digestOf(value: unknown): string {
  return hash('sha256', JSON.stringify(value, withSortedKeys)).slice(0, 32);
}
