import { readFileSync } from 'node:fs';
import type { Delivery } from '../../domain/run/run';

/** What a handler really got. */
export interface Receipt extends Delivery {
  /** `edition` counts the saves of its schedule or job. */
  payload: { workMs: number; edition: number };
  receivedAt: number;
}

/** A line that is still being written has no line break yet, and is left for the next read. */
export function readReceipts(path: string): Receipt[] {
  const lines = readFileSync(path, 'utf8').split('\n').slice(0, -1);
  return lines.map((line) => JSON.parse(line));
}

export function groupBy<T>(items: T[], keyOf: (item: T) => string | undefined): Map<string | undefined, T[]> {
  const groups = new Map<string | undefined, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}
