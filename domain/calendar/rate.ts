import { durationMs, MINUTE_MS, SECOND_MS } from '../duration';
import { parseCron } from './cron-expression';
import type { Timing } from './timing';

/** The shortest gap between two fires, or a minute if there is none shorter. */
export function shortestGapMs({ cron, every }: Timing): number {
  if (cron === undefined) return Math.min(durationMs(every ?? '1m'), MINUTE_MS);
  const seconds = parseCron(cron).second.values.map(Number);
  const gaps = seconds.map((second, index) => (seconds[index + 1] ?? (seconds[0] ?? 0) + 60) - second);
  return Math.min(...gaps) * SECOND_MS;
}

/** Whether the schedule can fire twice within a minute. */
export function isSubMinute(timing: Timing): boolean {
  return shortestGapMs(timing) < MINUTE_MS;
}
