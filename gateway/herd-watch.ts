/** A herd is draining when this many parked runs, all of them late already, go out within the window. */
const HERD_DELIVERIES = 15;
const WINDOW_MS = 200;
const LATE_MS = 200;
/** A worker with few slots takes a herd in waves, one handler's time apart. */
export const WAVE_GAP_MS = 1000;

/** Tells a draining herd from the deliveries of parked runs. */
export class HerdWatch {
  private readonly deliveredAts: number[] = Array<number>(HERD_DELIVERIES).fill(-Infinity);
  private oldest = 0;
  private drainsUntil = -Infinity;

  /** It takes a herd for draining until `lingerMs` after the deliveries have thinned. */
  constructor(private readonly lingerMs = 0) {}

  noteDelivery(lagMs: number): void {
    if (lagMs < LATE_MS) return;
    const now = performance.now();
    this.deliveredAts[this.oldest] = now;
    this.oldest = (this.oldest + 1) % HERD_DELIVERIES;
    const windowEndAt = (this.deliveredAts[this.oldest] ?? -Infinity) + WINDOW_MS;
    if (windowEndAt > now) this.drainsUntil = windowEndAt + this.lingerMs;
  }

  /** How long until the herd counts as drained, if no more runs go out. */
  drainMs(): number {
    return Math.max(0, this.drainsUntil - performance.now());
  }
}
