import type { Schedule } from '../../sdk/client';
import { upcomingFires } from '../next-fires';
import type { Line } from '../terminal/output';
import { type Columns, details } from '../terminal/table';
import { localTime } from '../terminal/time';
import { stateSpan } from './state';

export const scheduleColumns: Columns<Schedule> = {
  ID: ({ id }) => id,
  STATUS: ({ status }) => stateSpan(status),
  WHEN: ({ cron, every }) => cron ?? `every ${every}`,
  ZONE: ({ timezone }) => timezone,
  'NEXT FIRE': ({ nextFireAt, timezone }) => (nextFireAt ? localTime(nextFireAt, timezone) : undefined),
  'LAST RUN': ({ lastRun }) => (lastRun ? stateSpan(lastRun.state) : undefined),
  HANDLER: ({ handler }) => handler,
};

export function scheduleDetails(schedule: Schedule): Line[] {
  const { pause, retry, misfire } = schedule;
  const time = (instant: string): string => localTime(instant, schedule.timezone);
  return details({
    Schedule: schedule.id,
    Description: schedule.description?.split('\n'),
    Status: stateSpan(schedule.status),
    Paused: pause && [time(pause.at), pause.note].filter(Boolean).join(': '),
    Cron: schedule.cron,
    When: schedule.timingDescription,
    'Next fires': upcomingFires(schedule, Date.now()).map(time),
    'Owed fires': schedule.owedFires > 0 ? String(schedule.owedFires) : undefined,
    Handler: `${schedule.handler}, on queue ${schedule.queue}`,
    Payload: JSON.stringify(schedule.payload),
    Overlap: schedule.overlap,
    Misfire: `${misfire.policy} within ${misfire.window}`,
    Attempts: `${retry.maxAttempts} at most, of ${schedule.timeout} at most`,
    Labels: Object.entries(schedule.labels).map(([name, value]) => `${name}=${value}`),
    'Recent runs': schedule.recentRuns.map((run) => `${time(run.scheduledAt)}  ${run.state}  ${run.id}`),
    Updated: time(schedule.updatedAt),
  });
}
