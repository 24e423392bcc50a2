import { z } from 'zod';
import { anyCase } from '../any-case';
import { durationSchema } from '../duration';
import { instantSchema } from '../instant';
import { calendarOf } from './calendar';
import { cronSchema } from './cron-expression';
import { timezoneSchema } from './zone-name';

const MAX_SKIP_DATES = 1000;
const MAX_RUNS = 1_000_000_000;

/** The length is checked first, so that a huge list is refused without reading each date. */
const skipDatesSchema = z.preprocess(
  (dates: string[], ctx) => {
    if (Array.isArray(dates) && dates.length > MAX_SKIP_DATES) {
      ctx.addIssue({ code: 'custom', message: `has ${dates.length} dates: the limit is ${MAX_SKIP_DATES}` });
    }
    return dates;
  },
  z
    .array(z.iso.date({ error: 'must be a date that exists, written like "2027-12-25"' }), {
      error: 'must be a list of dates such as ["2027-12-25"]',
    })
    .max(MAX_SKIP_DATES),
);

/** Spread these into an object schema, and finish it with `.transform(completeTiming)`. */
export const timingFields = {
  cron: cronSchema.optional().meta({
    description: 'Five fields, six with seconds first, or a macro such as @daily. Give this or `every`.',
  }),
  timezone: timezoneSchema.optional().meta({
    description: 'An IANA zone such as America/New_York, or UTC. Required with `cron` and with `skipDates`.',
  }),
  dstGap: anyCase(['shift', 'skip']).optional().meta({
    description:
      'A local time that does not exist fires when the gap ends (`shift`, the default) or not at all.',
  }),
  dstRepeat: anyCase(['auto', 'first', 'both']).optional().meta({
    description:
      'Which passes of a repeated local time fire. `auto`, the default, is `both` if all 24 hours match, else `first`.',
  }),
  every: durationSchema({ min: '1s', max: '3660d' }).optional().meta({
    description: 'An interval of elapsed time, such as 30s or 1h30m. Give this or `cron`.',
  }),
  anchor: anyCase(['schedule', 'completion']).optional().meta({
    description:
      '`every` keeps a fixed grid (`schedule`, the default) or counts from the end of the last run.',
  }),
  startAt: instantSchema.optional().meta({
    description: 'Nothing fires before this instant. For an interval, it is the first fire.',
  }),
  endAt: instantSchema.optional().meta({ description: 'Nothing fires after this instant.' }),
  maxRuns: z
    .int({ error: `must be a whole number from 1 to ${MAX_RUNS}` })
    .min(1)
    .max(MAX_RUNS)
    .optional()
    .meta({ description: 'The schedule ends once this many scheduled runs have been dispatched.' }),
  skipDates: skipDatesSchema
    .optional()
    .meta({ description: 'Local dates with no fire, such as 2027-12-25.' }),
  spread: durationSchema({ min: '0s', max: '24h' }).optional().meta({
    description: 'Delays every dispatch by one stable, per-schedule offset below this duration.',
  }),
};

/** The timing fields, each valid by itself. */
export type TimingInput = z.output<z.ZodObject<typeof timingFields>>;

/** What `completeTiming` gives: exactly one of `cron` and `every`, with the defaults that apply to it. */
export type Timing = TimingInput;

type Problem = [field: keyof Timing, message: string];

function mismatches(timing: TimingInput): Problem[] {
  const has = (field: keyof Timing): boolean => timing[field] !== undefined;
  if (has('cron') === has('every')) {
    return has('cron')
      ? [['every', 'cannot be given together with cron: keep one of them']]
      : [['cron', 'is required, such as "0 2 * * *", unless "every" gives an interval, such as "5m"']];
  }
  const problems: Problem[] = [];
  const [foreignFields, owner] = has('cron')
    ? [['anchor'] as const, 'every']
    : [['dstGap', 'dstRepeat'] as const, 'cron'];
  for (const field of foreignFields) {
    if (has(field)) problems.push([field, `applies only with ${owner}: remove it`]);
  }
  if (!has('timezone') && (has('cron') || timing.skipDates?.length)) {
    const cause = has('cron') ? 'cron' : 'skipDates';
    problems.push([
      'timezone',
      `is required with ${cause}: write a zone such as "America/New_York" or "UTC"`,
    ]);
  }
  return problems;
}

/** These years follow each zone's lasting rule, and hold every layout that a year can have. */
const TYPICAL_YEARS = { startAt: '2101-01-01T00:00:00.000Z', endAt: '2130-01-01T00:00:00.000Z' };

function hasFire(timing: Timing): boolean {
  return calendarOf(timing, 0).next(-Infinity) !== undefined;
}

function reasonsNeverToFire(timing: Timing): Problem[] {
  const { cron, timezone, dstGap, startAt, endAt } = timing;
  if (startAt !== undefined && endAt !== undefined) {
    if (endAt < startAt) return [['endAt', `${endAt} is before startAt, ${startAt}`]];
    return hasFire(timing) ? [] : [['endAt', `can never fire: no fire falls from ${startAt} to ${endAt}`]];
  }
  if (dstGap === 'skip' && !hasFire({ cron, timezone, dstGap, ...TYPICAL_YEARS })) {
    return [['dstGap', `can never fire: every match is in a clock change of ${timezone}, so write "shift"`]];
  }
  return [];
}

/** Checks the timing fields against each other, and fills in their defaults. */
export function completeTiming<T extends TimingInput>(value: T, ctx: z.RefinementCtx): T & Timing {
  const problems = mismatches(value);
  for (const [field, message] of problems.length > 0 ? problems : reasonsNeverToFire(value)) {
    ctx.addIssue({ code: 'custom', path: [field], message, input: value[field] });
  }
  return value.cron === undefined
    ? { ...value, anchor: value.anchor ?? 'schedule' }
    : { ...value, dstGap: value.dstGap ?? 'shift', dstRepeat: value.dstRepeat ?? 'auto' };
}

const FIELD_NAMES = Object.keys(timingFields) as (keyof Timing)[];

/** Only the timing fields, in a fixed order, so that equal timings have equal JSON. */
export function timingOf(value: Timing): Timing {
  const given = FIELD_NAMES.filter((name) => value[name] !== undefined);
  return Object.fromEntries(given.map((name) => [name, value[name]]));
}
