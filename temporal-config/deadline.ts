import type { Client } from '@temporalio/client';

/** Temporal did not answer in time. A write may still have applied. */
export class TemporalTimeoutError extends Error {
  override readonly name = 'TemporalTimeoutError';

  constructor(timeoutMs: number) {
    super(`Temporal did not answer within ${timeoutMs} ms`);
  }
}

/**
 * Gives every call to Temporal inside `calls` one deadline. The gRPC deadline ends the calls, and
 * the timer covers the client's sleeps between retries, which that deadline does not cut short.
 */
export async function withinDeadline<T>(
  client: Client,
  timeoutMs: number,
  calls: () => Promise<T>,
): Promise<T> {
  let timer: NodeJS.Timeout | undefined;
  const expired = new Promise<never>((_resolve, reject) => {
    timer = setTimeout(() => reject(new TemporalTimeoutError(timeoutMs)), timeoutMs);
  });
  try {
    return await Promise.race([client.withDeadline(Date.now() + timeoutMs, calls), expired]);
  } finally {
    clearTimeout(timer);
  }
}
