import type { Command } from 'commander';
import type { z } from 'zod';
import { durationMs, durationSchema } from '../../domain/duration';
import { instantSchema, toInstant } from '../../domain/instant';
import { CommandError, EXIT } from '../exit';
import { jsonValue, repeated, wholeNumber } from './values';

export const PAST_HELP = 'an instant, "now", or a time ago such as 24h';

/** The value, if the schema accepts it. Otherwise it throws, naming each field as its flag. */
export function checked<T>(schema: z.ZodType<T>, value: unknown, flag?: string): T {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const flagOf = (field: PropertyKey = ''): string =>
    flag ?? `--${String(field).replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`)}`;
  throw new CommandError(
    EXIT.invalid,
    ...result.error.issues.map(({ path, message }) => `${flagOf(path[0])}: ${message}`),
  );
}

function pastInstant(flag: string, text: string | undefined, now: number): string | undefined {
  if (text === undefined) return undefined;
  if (/^\s*now\s*$/i.test(text)) return toInstant(now);
  if (/\d[-/:]\d/.test(text)) return checked(instantSchema, text, flag);
  const ago = checked(durationSchema({ min: '0s', max: '3660d' }), text.replace(/\s+ago\s*$/i, ''), flag);
  return toInstant(now - durationMs(ago));
}

export interface Range {
  from?: string;
  to?: string;
}

export function rangeOf({ from, to }: Range): Range {
  const now = Date.now();
  return { from: pastInstant('--from', from, now), to: pastInstant('--to', to, now) };
}

export function withTimingOptions(command: Command): Command {
  return command
    .option('--cron <expression>', 'five fields, six with seconds first, or a macro such as @daily')
    .option('-z, --timezone <zone>', 'an IANA zone such as Europe/Paris; required with cron')
    .option('--every <duration>', 'an interval such as 30s or 1h30m')
    .option('--anchor <anchor>', 'what an interval counts from: schedule or completion')
    .option('--start-at <instant>', 'nothing fires before this')
    .option('--end-at <instant>', 'nothing fires after this')
    .option('--dst-gap <rule>', 'a time that does not exist: shift or skip')
    .option('--dst-repeat <rule>', 'a time that happens twice: auto, first or both')
    .option('--skip-dates <date>', 'a local date with no fire (repeatable)', repeated);
}

export interface TemplateOptions {
  handler: string;
  queue?: string;
  payload?: { value: unknown };
  timeout?: string;
  maxAttempts?: number;
}

export function withTemplateOptions(command: Command): Command {
  return command
    .requiredOption('--handler <name>', 'the activity that your workers register')
    .option('--queue <name>', 'the queue that they poll (default: default)')
    .option('--payload <json>', 'what the handler receives', jsonValue)
    .option('--timeout <duration>', 'the longest an attempt may take (default: 24h)')
    .option('--max-attempts <count>', '1 to 10 (default: 3)', wholeNumber);
}

/** The options as the fields of a request: those that are named alike stay as they are. */
export function requestOf<Options extends TemplateOptions>({
  payload,
  maxAttempts,
  ...rest
}: Options): object {
  return { ...rest, payload: payload?.value, retry: { maxAttempts } };
}
