import type { Client } from '@temporalio/client';
import { LRUCache } from 'lru-cache';
import { withinDeadline } from '../temporal-config/deadline';
import { gauge } from '../temporal-config/metrics';
import { describePlatformQueue } from '../temporal-config/describe-queue';
import { epochMs } from '../temporal-config/timestamp';
import { countExecutions, IS_RUNNING, whereInstant, ofType } from '../temporal-config/visibility';

const READ_TIMEOUT_MS = 4000;
/** However many scrape it, a worker asks Temporal no more often than this. */
const FRESH_FOR_MS = 10_000;

/** Exports what waits in the whole deployment. Every worker gives the same figures: take the `max`. */
export function exportBacklog(client: Client, overdueAfterMs: number): void {
  const readings = new LRUCache<string, Promise<number>>({ max: 10, ttl: FRESH_FOR_MS });
  function reading(name: string, help: string, read: () => Promise<number>): void {
    gauge(name, help, [], async () => {
      const value = readings.get(name) ?? withinDeadline(client, READ_TIMEOUT_MS, read);
      if (!readings.has(name)) readings.set(name, value);
      return [[{}, await value]];
    });
  }
  const dueBefore = (type: 'run' | 'schedule', at: number): Promise<number> =>
    countExecutions(client, [ofType(type), IS_RUNNING, whereInstant('dueAt', '<', at)]);

  reading('due_runs', 'Runs past their instant that are queued, running or waiting to retry.', () =>
    dueBefore('run', Date.now()),
  );
  reading('overdue_schedules', 'Schedules that should have woken and have not.', () =>
    dueBefore('schedule', Date.now() - overdueAfterMs),
  );
  reading('platform_backlog_tasks', 'Workflow tasks that wait for a platform worker.', async () =>
    Number((await describePlatformQueue(client)).stats?.approximateBacklogCount ?? 0),
  );
  reading(
    'platform_backlog_age_seconds',
    'How long the oldest of those tasks has waited.',
    async () => epochMs((await describePlatformQueue(client)).stats?.approximateBacklogAge) / 1000,
  );
}
