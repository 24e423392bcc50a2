export const READER_ZONE = Intl.DateTimeFormat().resolvedOptions().timeZone;

const UNITS = [
  ['d', 86_400_000],
  ['h', 3_600_000],
  ['m', 60_000],
  ['s', 1000],
] as const;

const DAY = { month: 'short', day: 'numeric' } as const;
const TIME = { hour: '2-digit', minute: '2-digit', second: '2-digit', hourCycle: 'h23' } as const;
const thisYear = new Intl.DateTimeFormat('en', { ...DAY, ...TIME });
const anyYear = new Intl.DateTimeFormat('en', { ...DAY, ...TIME, year: 'numeric' });
const wallClock = new Intl.DateTimeFormat('en', { ...DAY, ...TIME, weekday: 'short', timeZone: 'UTC' });

export function localTime(instant: string): string {
  const date = new Date(instant);
  return (date.getFullYear() === new Date().getFullYear() ? thisYear : anyYear).format(date);
}

/** From an offset and not a zone, because the browser's zone rules may be older than the platform's. */
export function timeAtOffset(instant: string, offsetMinutes: number): string {
  return wallClock.format(Date.parse(instant) + offsetMinutes * 60_000).replace(/(:\d\d):00$/, '$1');
}

export function readerOffsetMinutes(instant: string): number {
  return -new Date(instant).getTimezoneOffset();
}

/** The largest unit, and the next if `parts` allows: `2h 5m`. */
export function span(ms: number, parts: 1 | 2 = 2): string {
  if (ms < 1000) return `${Math.max(0, Math.round(ms))}ms`;
  if (ms < 10_000 && parts === 2) return `${Number((ms / 1000).toFixed(1))}s`;
  const first = UNITS.findIndex(([, unitMs]) => ms >= unitMs);
  return UNITS.slice(first, first + parts)
    .map(
      ([name, unitMs], index) => [Math.floor((index ? ms % UNITS[first]![1] : ms) / unitMs), name] as const,
    )
    .filter(([amount]) => amount > 0)
    .map(([amount, name]) => `${amount}${name}`)
    .join(' ');
}

export function relative(instant: string, now: number): string {
  const aheadMs = Date.parse(instant) - now;
  if (Math.abs(aheadMs) < 1000) return 'now';
  return aheadMs > 0 ? `in ${span(aheadMs, aheadMs < 3_600_000 ? 1 : 2)}` : `${span(-aheadMs, 1)} ago`;
}

export function number(value: number): string {
  return value.toLocaleString('en');
}

export function count(value: number, noun: string): string {
  return `${number(value)} ${noun}${value === 1 ? '' : 's'}`;
}

export function instantAgo(ms: number): string {
  return new Date(Date.now() - ms).toISOString();
}

export const DAY_MS = UNITS[0][1];
