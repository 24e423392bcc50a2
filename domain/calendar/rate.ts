import { durationMs, MINUTE_MS } from '../duration';
import { parseCron } from './cron-expression';
import type { Timing } from './timing';

/** Whether the schedule can fire twice within a minute. */
export function isSubMinute({ cron, every }: Timing): boolean {
  if (cron !== undefined) return parseCron(cron).second.values.length > 1;
  return every !== undefined && durationMs(every) < MINUTE_MS;
}
