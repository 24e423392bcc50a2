import { DateTime } from 'luxon';
import { z } from 'zod';

/** RFC 3339 has four digits for the year. */
export const EARLIEST_AT = Date.parse('0000-01-01T00:00:00.000Z');
export const LATEST_AT = Date.parse('9999-12-31T23:59:59.999Z');

const EXAMPLES = '"2027-03-01T09:00:00Z" or "2027-03-01T09:00:00-05:00"';
const MAX_LENGTH = 64;
const DATE_AND_TIME = /^\d{4}-\d\d-\d\d(T\d\d:\d\d(:\d\d(\.\d+)?)?)?$/;
const OFFSET = /(?<=T.+)(Z|[+-]([01]\d|2[0-3])(:?[0-5]\d)?)$/;

export function toInstant(ms: number): string {
  return new Date(ms).toISOString();
}

function read(text: string): { at: number } | { problem: string } {
  const quoted = JSON.stringify(text);
  const iso = text.toUpperCase().replace(/^(.{10}) /, '$1T');
  const local = iso.replace(OFFSET, '');
  if (!DATE_AND_TIME.test(local)) {
    // A query string turns an unescaped plus into a space.
    const hint = /T.* \d\d:\d\d$/.test(iso) ? ' (in a URL, write + as %2B)' : '';
    return { problem: `${quoted} is not an RFC 3339 instant such as ${EXAMPLES}${hint}` };
  }
  if (local === iso) {
    return { problem: `${quoted} is ambiguous without Z or an offset: write it like ${EXAMPLES}` };
  }
  const at = DateTime.fromISO(iso, { zone: 'utc', locale: 'en-US' }).toMillis();
  if (Number.isNaN(at)) return { problem: `${quoted} names a date or time that does not exist` };
  if (at < EARLIEST_AT || at > LATEST_AT) return { problem: `${quoted} is outside the years 0000 to 9999` };
  return { at };
}

/** RFC 3339 with `Z` or an offset in; UTC with milliseconds out. */
export const instantSchema = z
  .string({ error: `must be an RFC 3339 instant such as ${EXAMPLES}` })
  .trim()
  .max(MAX_LENGTH, { error: `must be an instant of at most ${MAX_LENGTH} characters`, abort: true })
  .check((payload) => {
    const result = read(payload.value);
    if ('at' in result) payload.value = toInstant(result.at);
    else payload.issues.push({ code: 'custom', message: result.problem, input: payload.value });
  })
  .meta({ format: 'date-time' });

/** The instants that every visibility store can hold. */
export const EARLIEST_INDEXED_AT = 0;
export const LATEST_INDEXED_AT = Date.UTC(2262, 0);
