import { LRUCache } from 'lru-cache';

/** More runs in one second than a process can keep up with, so a steady load is never taken for a herd. */
const HERD_SIZE = 100;
/** A worker with few slots takes a herd in waves, one handler's time apart. */
const WAVE_GAP_MS = 1000;
/** A herd that is later than this is more than the deployment can dispatch, and no longer slows other work. */
const MAX_LAG_MS = 30_000;

function secondOf(at: number): number {
  return Math.floor(at / 1000);
}

/** The herds that one gateway knows of, from the runs that it has parked, whichever tenants they belong to. */
export class Herds {
  private readonly parked = new LRUCache<number, Set<string>>({ max: 1000, memoMethod: () => new Set() });
  private drainsUntil = -Infinity;

  /** Gives the runs that are now known to be in a herd: none, all so far, or this one. */
  noteParked(runId: string, opensAt: number): string[] {
    if (this.isHerd(opensAt)) return [runId];
    const runIds = this.parked.memo(secondOf(opensAt)).add(runId);
    return this.isHerd(opensAt) ? [...runIds] : [];
  }

  noteDelivery(opensAt: number, lagMs: number): void {
    if (lagMs < MAX_LAG_MS && this.isHerd(opensAt)) this.drainsUntil = performance.now() + WAVE_GAP_MS;
  }

  readonly isDraining = (): boolean => performance.now() < this.drainsUntil;

  private isHerd(opensAt: number): boolean {
    return this.parked.get(secondOf(opensAt))?.size === HERD_SIZE;
  }
}
