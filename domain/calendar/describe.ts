import cronstrue from 'cronstrue';
import { Duration } from 'luxon';
import { durationMs } from '../duration';
import { parseCron } from './cron-expression';
import type { Timing } from './timing';

function describeCron(expression: string): string {
  const { second, minute, hour, dayOfMonth, month, dayOfWeek } = parseCron(expression);
  const fields = [second, minute, hour, dayOfMonth, month, dayOfWeek].map((field) => field.text);
  return cronstrue.toString(fields.slice(second.text === '0' ? 1 : 0).join(' '), {
    use24HourTimeFormat: true,
  });
}

function describeInterval({ every = '', anchor }: Timing): string {
  const length = Duration.fromMillis(durationMs(every), { locale: 'en-US' })
    .shiftTo('days', 'hours', 'minutes', 'seconds')
    .toHuman({ showZeros: false, listStyle: 'long' });
  return anchor === 'completion'
    ? `${length} after each run ends`
    : `Every ${length.replace(/^1 (\w+)$/, '$1')}`;
}

function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** The timing in one English sentence, such as "At 02:00 (America/New_York)". */
export function describeTiming(timing: Timing): string {
  const { cron, timezone, startAt, endAt, maxRuns, skipDates, spread } = timing;
  return [
    cron === undefined ? describeInterval(timing) : `${describeCron(cron)} (${timezone})`,
    startAt && `from ${startAt}`,
    endAt && `until ${endAt}`,
    maxRuns && `for ${counted(maxRuns, 'run')}`,
    skipDates?.length && `except on ${counted(new Set(skipDates).size, 'date')}`,
    spread && `delayed by up to ${spread}`,
  ]
    .filter(Boolean)
    .join(', ');
}
