const MIN_WAIT_MS = 2;

export interface Rate {
  perSecond: number;
  burst: number;
}

interface Waiter {
  queue: string;
  admit(): void;
}

/**
 * One tenant's dispatch rate. A token is spent when a task is delivered, but a task that Temporal has
 * handed over cannot wait, so the bucket limits the polls that are out: no more than it has tokens.
 * Each queue may always have one, or idle polls of one queue would starve another. That can overdraw
 * the bucket by one for each further queue, and the debt is paid before the next poll.
 */
export class DispatchBucket {
  private tokens: number;
  private filledAt = performance.now();
  private readonly pollsOut = new Map<string, number>();
  private totalOut = 0;
  private readonly waiters = new Set<Waiter>();
  private timer?: NodeJS.Timeout;

  constructor(private rate: Rate) {
    this.tokens = rate.burst;
  }

  setRate(rate: Rate): void {
    if (rate.perSecond === this.rate.perSecond && rate.burst === this.rate.burst) return;
    this.fill();
    this.rate = rate;
    this.admitWaiters();
  }

  /** True when a poll of `queue` may go out, which must be followed by `leave`. False if the wait ends first. */
  enter(queue: string, signal: AbortSignal, maxWaitMs: number): boolean | Promise<boolean> {
    this.fill();
    if (this.waiters.size === 0 && this.tryEnter(queue)) return true;
    return new Promise((resolve) => {
      const end = (isAdmitted: boolean): void => {
        clearTimeout(timeout);
        signal.removeEventListener('abort', giveUp);
        this.waiters.delete(waiter);
        resolve(isAdmitted);
      };
      const giveUp = (): void => end(false);
      const waiter = { queue, admit: () => end(true) };
      const timeout = setTimeout(giveUp, maxWaitMs);
      signal.addEventListener('abort', giveUp);
      this.waiters.add(waiter);
      this.admitWaiters();
    });
  }

  leave(queue: string, hasDelivered: boolean): void {
    this.fill();
    if (hasDelivered) this.tokens -= 1;
    const out = this.pollsOn(queue) - 1;
    if (out > 0) this.pollsOut.set(queue, out);
    else this.pollsOut.delete(queue);
    this.totalOut -= 1;
    if (this.waiters.size > 0) this.admitWaiters();
  }

  pollsOn(queue: string): number {
    return this.pollsOut.get(queue) ?? 0;
  }

  private fill(): void {
    const now = performance.now();
    this.tokens = Math.min(
      this.rate.burst,
      this.tokens + ((now - this.filledAt) * this.rate.perSecond) / 1000,
    );
    this.filledAt = now;
  }

  private tryEnter(queue: string): boolean {
    const out = this.pollsOn(queue);
    if (this.tokens < (out === 0 ? 1 : this.totalOut + 1)) return false;
    this.pollsOut.set(queue, out + 1);
    this.totalOut += 1;
    return true;
  }

  private admitWaiters(): void {
    this.fill();
    for (const waiter of this.waiters) {
      if (this.tokens < 1) break;
      if (this.tryEnter(waiter.queue)) waiter.admit();
    }
    clearTimeout(this.timer);
    if (this.waiters.size === 0 || this.tokens >= this.rate.burst) return;
    const missing = Math.max(1, Math.floor(this.tokens) + 1) - this.tokens;
    this.timer = setTimeout(
      () => this.admitWaiters(),
      Math.max(MIN_WAIT_MS, (missing * 1000) / this.rate.perSecond),
    );
    this.timer.unref();
  }
}
