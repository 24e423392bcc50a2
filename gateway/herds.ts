import { LRUCache } from 'lru-cache';
import { MAX_LEAD_MS } from '../domain/run/lead';

/** More runs in one second than a process can keep up with, so a steady load is never taken for a herd. */
const HERD_SIZE = 100;
/** A worker with few slots takes a herd in waves, one handler's time apart. */
const WAVE_GAP_MS = 1000;
/** A herd that is later than its size explains is held up by its workers, and no longer slows other work. */
const LAG_ALLOWED = { minMs: 30_000, eachMs: 5, maxMs: 90_000 };
const KEPT_SECONDS = (MAX_LEAD_MS + LAG_ALLOWED.maxMs) / 1000;

/** The runs parked for one second. Only the first are named, until they are known to be a herd. */
interface Crowd {
  size: number;
  firstIds: string[];
}

function secondOf(at: number): number {
  return Math.floor(at / 1000);
}

/** The herds that one gateway knows of, from the runs that it has parked, whichever tenants they belong to. */
export class Herds {
  private readonly parked = new LRUCache<number, Crowd>({
    max: 2 * KEPT_SECONDS,
    memoMethod: () => ({ size: 0, firstIds: [] }),
  });
  private drainsUntil = -Infinity;

  /** Gives the runs that are now known to be in a herd: none, all so far, or this one. */
  noteParked(runId: string, opensAt: number): string[] {
    const crowd = this.parked.memo(secondOf(opensAt));
    crowd.size += 1;
    crowd.firstIds.push(runId);
    return crowd.size < HERD_SIZE ? [] : crowd.firstIds.splice(0);
  }

  /** A run has been delivered, or its completion stored with more waiting. */
  noteProgress(opensAt: number, lagMs: number): void {
    const size = this.parked.get(secondOf(opensAt))?.size ?? 0;
    const { minMs, eachMs, maxMs } = LAG_ALLOWED;
    if (size >= HERD_SIZE && lagMs < Math.min(Math.max(minMs, size * eachMs), maxMs))
      this.drainsUntil = performance.now() + WAVE_GAP_MS;
  }

  readonly isDraining = (): boolean => performance.now() < this.drainsUntil;
}
