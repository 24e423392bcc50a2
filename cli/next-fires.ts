import type { Schedule } from '../domain/api/schedule';
import { calendarOf } from '../domain/calendar/calendar';
import { durationMs } from '../domain/duration';
import { toInstant } from '../domain/instant';
import type { Definition } from '../domain/schedule-definition';
import { hasSameGrid } from '../domain/schedule/changes';

const COUNT = 3;

/** The next few fires of `definition` if it were saved now, over `current` if there is one. A pause is left aside. */
export function nextFires(definition: Definition, now: number, current?: Schedule): string[] {
  const keepsGrid = current?.nextFireAt && current.every && hasSameGrid(current, definition);
  const originAt = keepsGrid ? Date.parse(current.nextFireAt!) - durationMs(current.every!) : now;
  const calendar = calendarOf(definition, originAt);
  // Fires after the first depend on when runs end.
  const count = definition.anchor === 'completion' ? 1 : Math.min(COUNT, definition.maxRuns ?? COUNT);
  const fires: number[] = [];
  for (let at = calendar.next(now); at !== undefined && fires.length < count; at = calendar.next(at)) {
    fires.push(at);
  }
  return fires.map(toInstant);
}

export function upcomingFires(schedule: Schedule, now: number): string[] {
  return schedule.nextFireAt && schedule.status === 'ACTIVE' ? nextFires(schedule, now, schedule) : [];
}
