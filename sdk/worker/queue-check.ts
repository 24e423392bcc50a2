import { NeverlostClient, NeverlostError } from '../client';
import type { WorkerSettings } from './options';

const CHECK_TIMEOUT_MS = 5000;

/** Any well-formed queue can be polled, so a misspelt one shows only as runs that wait somewhere else. */
export async function queueWarnings({ url, apiKey, queue }: WorkerSettings): Promise<string[]> {
  if (!url) return [];
  try {
    const client = new NeverlostClient({ url, apiKey, retries: 0, timeoutMs: CHECK_TIMEOUT_MS });
    const others = (await client.queues.page()).items.filter(({ name }) => name !== queue);
    // `default` is listed whether or not anything uses it.
    const inUse = others.filter(({ name, backlog }) => name !== 'default' || backlog > 0);
    const unserved = inUse.filter(({ workers }) => workers.length === 0);
    if (unserved.length === 0) return [];
    const own = await client.runs.page({ queue, limit: 1 });
    if (own.items.length > 0) return [];
    return unserved.map(
      ({ name, backlog }) =>
        `queue "${queue}" has had no runs, while queue "${name}" has no worker (${backlog} waiting). ` +
        `If this worker is meant for it, set its queue (NEVERLOST_QUEUE) to "${name}".`,
    );
  } catch (error) {
    if (!(error instanceof NeverlostError)) throw error;
    return [`could not check the queue with the API: ${error.message}`];
  }
}
