import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import {
  CronError,
  DAY_OF_MONTH,
  DAY_OF_WEEK,
  HOUR,
  MINUTE,
  MONTH,
  parseField,
  SECOND,
  type Field,
} from './cron-field';

const MAX_LENGTH = 512;
const FIELDS = '5 (minute hour day month weekday), or 6 with seconds first';

const MACROS: ReadonlyMap<string, string> = new Map([
  ['@yearly', '0 0 1 1 *'],
  ['@annually', '0 0 1 1 *'],
  ['@monthly', '0 0 1 * *'],
  ['@weekly', '0 0 * * 0'],
  ['@daily', '0 0 * * *'],
  ['@midnight', '0 0 * * *'],
  ['@hourly', '0 * * * *'],
]);

export interface CronExpression {
  second: Field;
  minute: Field;
  hour: Field;
  dayOfMonth: Field;
  month: Field;
  dayOfWeek: Field;
}

/** The five fields that a macro stands for. */
export function expandMacro(text: string): string {
  const [name = '', ...rest] = text.toLowerCase().split(/\s+/);
  if (name === '@reboot') {
    throw new CronError('@reboot names no time: create a job with "delay" when your service starts');
  }
  if (name === '@every') {
    const interval = JSON.stringify(rest.join(' ') || '5m');
    throw new CronError(`@every is not supported: write "every": ${interval} in place of "cron"`);
  }
  const expression = MACROS.get(text.toLowerCase());
  if (expression) return expression;
  throw new CronError(`${JSON.stringify(text)} is not one of ${[...MACROS.keys()].join(', ')}`);
}

function splitFields(text: string): string[] {
  const zone = /^(CRON_TZ|TZ)\s*=\s*(\S*)/i.exec(text);
  if (zone) {
    throw new CronError(`${zone[1]}= is not supported: write "timezone": ${JSON.stringify(zone[2])} instead`);
  }
  if (/^rate\(/i.test(text))
    throw new CronError('the AWS rate() form is not supported: write "every" instead');
  const fields = (text.startsWith('@') ? expandMacro(text) : text).match(/\S+/g) ?? [];
  // AWS puts the year sixth, and always has a ? in the third or fifth place, where ours cannot.
  const isAws = fields.length === 6 && (fields[2] === '?' || fields[4] === '?' || /^\d{4}/.test(fields[5]!));
  if (isAws || /^cron\(/i.test(text)) {
    throw new CronError(
      'the AWS form with a year is not supported: write its first five fields, with weekdays by name (AWS counts Sunday as 1)',
    );
  }
  if (fields.length === 7 && /^(\*|\d{4})/.test(fields[6]!)) {
    throw new CronError(
      'the Quartz form of 7 fields, with a year, is not supported: write its first six fields, with weekdays by name (Quartz counts Sunday as 1)',
    );
  }
  if (fields.length === 5) return ['0', ...fields];
  if (fields.length === 6) return fields;
  throw new CronError(`has ${fields.length} field${fields.length === 1 ? '' : 's'}: write ${FIELDS}`);
}

/** Whether the day fields match a day of a month. When both are restricted, either is enough. */
export function matchesDay(cron: CronExpression, day: number, weekday: number, monthLength: number): boolean {
  const { dayOfMonth, dayOfWeek } = cron;
  const byDate =
    dayOfMonth.values.includes(day) || (day === monthLength && dayOfMonth.relative.includes('L'));
  const byWeekday =
    dayOfWeek.values.includes(weekday) ||
    dayOfWeek.relative.includes(`${weekday}#${Math.ceil(day / 7)}`) ||
    (day + 7 > monthLength && dayOfWeek.relative.includes(`${weekday}L`));
  return dayOfMonth.text === '*' || dayOfWeek.text === '*' ? byDate && byWeekday : byDate || byWeekday;
}

export const LONGEST_MONTHS = [31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];

/** Only dates can be impossible: every weekday, even a fifth one, falls in every month in some year. */
function refuseImpossibleDate({ dayOfMonth, month, dayOfWeek }: CronExpression): void {
  if (dayOfWeek.text !== '*' || dayOfMonth.relative.length > 0) return;
  if (month.values.some((value) => dayOfMonth.values[0]! <= LONGEST_MONTHS[value - 1]!)) return;
  throw new CronError(
    `can never fire: month ${month.text} has no day ${dayOfMonth.text} (write L for the last day of a month)`,
  );
}

const parsed = new LRUCache<string, CronExpression>({ max: 5000 });

/** Throws `CronError` for an expression that is not supported or can never fire. */
export function parseCron(text: string): CronExpression {
  const known = parsed.get(text);
  if (known) return known;
  const [second = '', minute = '', hour = '', dayOfMonth = '', month = '', dayOfWeek = ''] =
    splitFields(text);
  const cron = {
    second: parseField(SECOND, second),
    minute: parseField(MINUTE, minute),
    hour: parseField(HOUR, hour),
    dayOfMonth: parseField(DAY_OF_MONTH, dayOfMonth),
    month: parseField(MONTH, month),
    dayOfWeek: parseField(DAY_OF_WEEK, dayOfWeek),
  };
  refuseImpossibleDate(cron);
  parsed.set(text, cron);
  return cron;
}

export const cronSchema = z
  .string({ error: 'must be a cron expression such as "0 2 * * *"' })
  .trim()
  .max(MAX_LENGTH, { error: `must be at most ${MAX_LENGTH} characters`, abort: true })
  .superRefine((text, ctx) => {
    try {
      parseCron(text);
    } catch (error) {
      if (!(error instanceof CronError)) throw error;
      ctx.addIssue({ code: 'custom', message: error.message, continue: false });
    }
  });
