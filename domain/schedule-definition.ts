import { z } from 'zod';
import { anyCase } from './any-case';
import { completeTiming, timingFields } from './calendar/timing';
import { durationSchema } from './duration';
import { jsonBytes } from './payload';
import { templateFields } from './run/template';

export const OVERLAPS = ['FORBID', 'ALLOW', 'QUEUE', 'REPLACE'] as const;
export type Overlap = (typeof OVERLAPS)[number];
export const overlapSchema = anyCase(OVERLAPS);

export const MISFIRE_POLICIES = ['RUN_ONCE', 'RUN_ALL', 'SKIP'] as const;
const DEFAULT_WINDOWS = { RUN_ONCE: '1h', RUN_ALL: '30d', SKIP: '10s' };
const MAX_LABELS = 20;
/** Labels are one search attribute, for which Temporal allows 2 KiB. */
const MAX_LABEL_BYTES = 2000;

const misfireSchema = z
  .strictObject({
    policy: anyCase(MISFIRE_POLICIES).default('RUN_ONCE'),
    window: durationSchema({ min: '1s', max: '3650d' }).optional(),
  })
  .transform(({ policy, window = DEFAULT_WINDOWS[policy] }) => ({ policy, window }));

const labelKeySchema = z.string().regex(/^[A-Za-z0-9][\w.:/-]{0,63}$/, {
  error: 'a label name is 1 to 64 characters from A-Z a-z 0-9 . _ : / - and starts with a letter or digit',
});

export function textSchema(max: number): z.ZodString {
  const error = `must be text of ${max} characters at most`;
  return z
    .string({ error })
    .max(max, { error })
    .refine((text) => !/[\0\p{Surrogate}]/u.test(text), { error: 'must be valid Unicode with no NUL' });
}

export const noteSchema = textSchema(1000);

export const definitionFields = {
  ...timingFields,
  ...templateFields,
  overlap: overlapSchema.optional().meta({ description: 'FORBID by default, or QUEUE with RUN_ALL.' }),
  misfire: misfireSchema.prefault({}),
  labels: z
    .record(labelKeySchema, textSchema(128))
    .refine((labels) => Object.keys(labels).length <= MAX_LABELS, { error: `${MAX_LABELS} labels at most` })
    .refine((labels) => jsonBytes(labels) <= MAX_LABEL_BYTES, {
      error: `${MAX_LABEL_BYTES} bytes of labels at most`,
    })
    .default({}),
  description: noteSchema.optional(),
};

/** The body of `PUT /v1/schedules/{id}`, completed from the defaults. */
export const scheduleBodySchema = z
  .strictObject({ ...definitionFields, paused: z.boolean().optional() })
  .transform(completeTiming)
  .transform((body) => ({
    ...body,
    overlap: body.overlap ?? ((body.misfire.policy === 'RUN_ALL' ? 'QUEUE' : 'FORBID') as Overlap),
  }));
export type ScheduleBody = z.output<typeof scheduleBodySchema>;
export type Definition = Omit<ScheduleBody, 'paused'>;
