import { setTimeout as sleep } from 'node:timers/promises';
import { status } from '@grpc/grpc-js';
import type { Client } from '@temporalio/client';
import { grpcCodeOf, probeTemporal } from '../temporal-config/connection';
import type { Log } from '../temporal-config/log';

const PROBE_EVERY_MS = 500;
/** After an outage this long, the SDK's pollers sleep for longer than a new worker takes to start. */
const LONG_OUTAGE_MS = 3000;

/** Resolves when Temporal is back from a long outage, or when `signal` aborts. */
export async function returnFromOutage(client: Client, log: Log, signal: AbortSignal): Promise<void> {
  let awaySince: number | undefined;
  let isLong = false;
  while (!signal.aborted) {
    const probedAt = performance.now();
    try {
      await probeTemporal(client);
      if (isLong) return;
      awaySince = undefined;
    } catch (error) {
      // A slow server is not an absent one.
      if (!isLong && grpcCodeOf(error) === status.UNAVAILABLE) {
        awaySince ??= probedAt;
        isLong = performance.now() - awaySince >= LONG_OUTAGE_MS;
        if (isLong) log.warn('Temporal is away: runs wait until it is back');
      }
    }
    await sleep(PROBE_EVERY_MS, undefined, { ref: false });
  }
}
