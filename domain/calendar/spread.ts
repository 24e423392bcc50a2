import { createHash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { durationMs } from '../duration';
import type { Timing } from './timing';

const fractions = new LRUCache<string, number>({
  max: 5000,
  memoMethod: (key) => createHash('sha256').update(key).digest().readUInt32BE() / 2 ** 32,
});

/** A number in [0, 1) that depends on the key alone. Changing it would move every spread schedule. */
export function stableFraction(key: string): number {
  return fractions.memo(key);
}

/** How long after each fire the schedule with this key is dispatched. */
export function spreadOffsetMs({ spread }: Timing, key: string): number {
  return spread === undefined ? 0 : Math.floor(stableFraction(key) * durationMs(spread));
}
