import { zoneOf } from '../../domain/calendar/zone';

const WEEKDAYS = ['Sun', 'Mon', 'Tue', 'Wed', 'Thu', 'Fri', 'Sat'];

/** Such as `Tue 2027-01-05 02:00:00 EST`. The rules come from the pinned tz data, as Node's may be stale. */
export function localTime(instant: string | number, timezone = 'UTC'): string {
  const at = new Date(instant).getTime();
  const { offsetMs, abbreviation } = zoneOf(timezone).periodAt(at);
  const wall = new Date(at + offsetMs);
  return `${WEEKDAYS[wall.getUTCDay()]} ${wall.toISOString().slice(0, 19).replace('T', ' ')} ${abbreviation}`;
}

export function elapsed(fromInstant: string, toInstant: string): string {
  const ms = Math.max(0, Date.parse(toInstant) - Date.parse(fromInstant));
  if (ms < 1000) return `${ms}ms`;
  if (ms < 60_000) return `${(ms / 1000).toFixed(1)}s`;
  const minutes = Math.floor(ms / 60_000);
  return minutes < 60
    ? `${minutes}m${Math.floor(ms / 1000) % 60}s`
    : `${Math.floor(minutes / 60)}h${minutes % 60}m`;
}
