import pLimit from 'p-limit';

/** A herd is draining while this many parked runs, all of them late already, go out within the window. */
const HERD_DELIVERIES = 15;
const WINDOW_MS = 200;
const LATE_MS = 200;
/** Well inside the deadline that Temporal's SDKs give a report. */
const MAX_HOLD_MS = 8000;
/** Few, so that deliveries get their turns at the store in between. */
const RELEASED_AT_ONCE = 4;
const SHORT_OF_SLOTS_MS = 5000;

interface Holdable {
  holdUntilAt: number;
  /** Whether any worker is polling the report's queue. */
  isPolled(): boolean;
}

/**
 * Keeps a herd's first completions from slowing its last deliveries. Each completion sets off several
 * writes, of the run's end and of its schedule's next step, and none of them is urgent. So while a herd
 * drains, its workers' reports wait here, unanswered: one that is lost with the gateway is sent again.
 * Workers that run out of slots stop polling. Only an answer frees a slot, so then reports wait only
 * for each other. That concerns the herd's own workers, so each tenant has one of these.
 */
export class HerdHold {
  private readonly deliveredAts: number[] = Array<number>(HERD_DELIVERIES).fill(-Infinity);
  private oldest = 0;
  private readonly line = pLimit(RELEASED_AT_ONCE);
  private readonly held = new Set<() => unknown>();
  private shortOfSlotsUntil = -Infinity;

  get isHolding(): boolean {
    return this.held.size > 0;
  }

  noteDelivery(lagMs: number): void {
    if (lagMs < LATE_MS) return;
    this.deliveredAts[this.oldest] = performance.now();
    this.oldest = (this.oldest + 1) % HERD_DELIVERIES;
  }

  /** Sends a report once the herd has drained and the reports before it have gone, or at `holdUntilAt`. */
  send<T>({ holdUntilAt, isPolled }: Holdable, report: () => Promise<T>): Promise<T> {
    const waitMs = Math.min(holdUntilAt - Date.now(), MAX_HOLD_MS);
    const isCalm = !this.mustHold(isPolled) && this.held.size === 0 && !this.isShortOfSlots();
    if (waitMs <= 0 || isCalm) return report();
    return new Promise((resolve, reject) => {
      const release = async (): Promise<void> => {
        if (!this.held.delete(release)) return;
        clearTimeout(timer);
        await Promise.resolve().then(report).then(resolve, reject);
      };
      const timer = setTimeout(release, waitMs);
      this.held.add(release);
      void this.line(async () => {
        while (this.held.has(release) && this.mustHold(isPolled))
          await new Promise((wake) => setTimeout(wake, this.drainMs()));
        await release();
      });
    });
  }

  /** Lets every report go, as the gateway stops. */
  open(): void {
    for (const release of this.held) release();
  }

  private drainMs(): number {
    return (this.deliveredAts[this.oldest] ?? -Infinity) + WINDOW_MS - performance.now();
  }

  /** Also notes that the workers are short of slots, if deliveries have stopped with no poll open. */
  private mustHold(isPolled: () => boolean): boolean {
    if (this.drainMs() > 0) return !this.isShortOfSlots();
    if (!isPolled()) this.shortOfSlotsUntil = performance.now() + SHORT_OF_SLOTS_MS;
    return false;
  }

  private isShortOfSlots(): boolean {
    return performance.now() < this.shortOfSlotsUntil;
  }
}
