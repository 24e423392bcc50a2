import { holderOf, type RunDescription } from '../../domain/run/description';
import { describeTenantQueue } from '../../temporal-config/describe-queue';
import { describeRun, descriptionOf } from '../../temporal-config/describe-run';
import { epochMs } from '../../temporal-config/timestamp';
import { anyOf, IS_RUNNING, where, whereInstant, ofType } from '../../temporal-config/visibility';
import { nextPage, type Patrol } from './patrol';

const SAMPLE_SIZE = 50;
const DESCRIBED = 10;
const RESOLUTION_MS = 1000;

export interface TenantQueue {
  tenantId: string;
  queue: string;
}

/** Open runs that were both made and due before `at`: a job may be given a `runAt` long past. */
export function openSince(at: number): string[] {
  return [ofType('run'), IS_RUNNING, whereInstant('dueAt', '<', at), whereInstant('StartTime', '<', at)];
}

export function onQueue({ tenantId, queue }: TenantQueue): string[] {
  return [where('tenant', '=', tenantId), where('queue', '=', queue)];
}

export function offQueue({ tenantId, queue }: TenantQueue): string {
  return anyOf([where('tenant', '!=', tenantId), where('queue', '!=', queue)]);
}

/** From when a run's present attempt could have been taken. During a backoff that is ahead. */
export function waitsFrom({ header, createdAt, progress }: RunDescription): number {
  const retryAt = progress.nextAttemptAt ?? progress.attempts.at(-1)?.endedAt ?? 0;
  return Math.max(header.dueAt, createdAt, retryAt);
}

export async function wasPolledSince({ client }: Patrol, on: TenantQueue, at: number): Promise<boolean> {
  const { pollers } = await describeTenantQueue(client, on.tenantId, on.queue);
  return pollers.some(({ lastAccessTime }) => epochMs(lastAccessTime) >= at);
}

/** Lists have the newest first, so the front of a long queue is found by halving the time. */
async function frontOf(patrol: Patrol, on: TenantQueue): Promise<RunDescription[]> {
  let front: RunDescription[] = [];
  let [emptyAt, crowdedAt] = [0, Date.now()];
  for (let at = crowdedAt; crowdedAt - emptyAt > RESOLUTION_MS; at = Math.floor((emptyAt + crowdedAt) / 2)) {
    const { rows } = await nextPage(patrol, [...openSince(at), ...onQueue(on)], SAMPLE_SIZE);
    if (rows.length === 0) emptyAt = at;
    else [front, crowdedAt] = [rows.flatMap((row) => descriptionOf(row) ?? []), at];
    if (rows.length > 0 && rows.length < SAMPLE_SIZE) break;
  }
  return front.sort((a, b) => waitsFrom(a) - waitsFrom(b)).slice(0, DESCRIBED);
}

/**
 * Describes the runs that have waited longest on a queue. Undefined if a worker holds one of them:
 * a worker whose slots are all taken does not poll.
 */
export async function unheldFrontOf(patrol: Patrol, on: TenantQueue): Promise<RunDescription[] | undefined> {
  const front = await frontOf(patrol, on);
  const runs = await Promise.all(front.map(({ id }) => describeRun(patrol.client, id)));
  const described = runs.filter((run) => run !== undefined);
  return described.some(holderOf) ? undefined : described;
}
