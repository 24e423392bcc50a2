import { calendarOf } from '../calendar/calendar';
import { describeTiming } from '../calendar/describe';
import { toInstant } from '../instant';
import type { ScheduleHeader, ScheduleProgress } from '../schedule/snapshot';
import type { Backfill as StoredBackfill } from '../schedule/state';
import type { Backfill } from './backfill';
import type { Schedule } from './schedule';

/** A schedule sleeps through its staged fire, and through an update of the tz data, so the stored one may be stale. */
function nextFireAtOf(header: ScheduleHeader, storedAt: number | undefined, now: number): number | undefined {
  if (storedAt === undefined) return undefined;
  if (header.definition.anchor === 'completion') return storedAt > now ? storedAt : undefined;
  const calendar = calendarOf(header.definition, header.originAt);
  return storedAt > now && calendar.next(storedAt - 1) === storedAt ? storedAt : calendar.next(now);
}

/** `header` must have its payload. */
export function scheduleOf(header: ScheduleHeader, progress: ScheduleProgress, now: number): Schedule {
  const { definition, pause } = header;
  const nextFireAt = nextFireAtOf(header, progress.nextFireAt, now);
  const recentRuns = progress.recent.map(({ id, state, scheduledAt, endedAt }) => ({
    ...{ id, state },
    scheduledAt: toInstant(scheduledAt),
    endedAt: toInstant(endedAt),
  }));
  return {
    id: header.scheduleId,
    ...definition,
    status: progress.status,
    nextFireAt: nextFireAt === undefined ? null : toInstant(nextFireAt),
    lastRun: recentRuns[0] ?? null,
    recentRuns,
    owedFires: progress.owed,
    timingDescription: describeTiming(definition),
    pause: pause && { at: toInstant(pause.at), note: pause.note },
    createdAt: toInstant(header.createdAt),
    updatedAt: toInstant(header.updatedAt),
    etag: header.etag,
  };
}

export function backfillOf(scheduleId: string, stored: StoredBackfill): Backfill {
  const { id, count, succeeded, failed, left, openRunId } = stored;
  const remaining = (left?.count ?? 0) + Number(openRunId !== undefined);
  return {
    ...{ id, scheduleId },
    status: stored.canceled ? 'CANCELED' : remaining > 0 ? 'RUNNING' : 'COMPLETED',
    from: toInstant(stored.fromAt),
    to: toInstant(stored.toAt),
    ...{ count, succeeded, failed, remaining, openRunId },
    createdAt: toInstant(stored.createdAt),
  };
}
