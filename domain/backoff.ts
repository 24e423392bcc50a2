export interface Backoff {
  maxAttempts: number;
  initialMs: number;
  multiplier: number;
  maxMs: number;
  jitter: number;
}

/** The wait after attempt number `failed`. `random` is in [0, 1). Jitter applies to the capped wait too. */
export function backoffMs(backoff: Backoff, failed: number, random: number): number {
  const waitMs = Math.min(backoff.initialMs * backoff.multiplier ** (failed - 1), backoff.maxMs);
  return Math.round(waitMs * (1 + backoff.jitter * (2 * random - 1)));
}
