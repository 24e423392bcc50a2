import { z } from 'zod';
import { anyCase } from '../any-case';
import { payloadSchema } from '../payload';
import { ENDED_STATES } from '../run/run';
import {
  type Definition,
  definitionFields,
  noteSchema,
  overlapSchema,
  scheduleBodySchema,
  textSchema,
} from '../schedule-definition';
import { SCHEDULE_STATUSES } from '../schedule/snapshot';
import { pageFields, repeatable } from './page';

const instant = z.iso.datetime();

const runSummarySchema = z.object({
  id: z.string(),
  state: z.enum(ENDED_STATES),
  scheduledAt: instant,
  endedAt: instant,
});
export type RunSummary = z.infer<typeof runSummarySchema>;

const readOnlyFields = {
  id: z.string(),
  status: z.enum(SCHEDULE_STATUSES),
  nextFireAt: instant.nullable(),
  lastRun: runSummarySchema.nullable().meta({ description: 'The run that ended last.' }),
  recentRuns: z.array(runSummarySchema).meta({ description: 'The runs that ended last, newest first.' }),
  owedFires: z.int().meta({ description: 'Fires that wait for their turn.' }),
  timingDescription: z.string().meta({ description: 'The timing in English.' }),
  pause: z.object({ at: instant, note: z.string().optional() }).optional(),
  createdAt: instant,
  updatedAt: instant,
  etag: z.string().meta({ description: 'For `If-Match`. It is also the `ETag` header.' }),
};

export type Schedule = Definition & z.infer<z.ZodObject<typeof readOnlyFields>>;
export const scheduleSchema: z.ZodType<Schedule> = z
  .object({ ...definitionFields, overlap: overlapSchema, ...readOnlyFields })
  .required({ queue: true, retry: true, timeout: true, heartbeatTimeout: true, misfire: true, labels: true })
  .meta({ id: 'Schedule' });

function withoutReadOnlyFields(body: unknown): unknown {
  if (typeof body !== 'object' || body === null || Array.isArray(body)) return body;
  return Object.fromEntries(Object.entries(body).filter(([field]) => !Object.hasOwn(readOnlyFields, field)));
}

/** What `GET` gave can be put back. */
export const scheduleRequestSchema = z.preprocess(withoutReadOnlyFields, scheduleBodySchema);
export type ScheduleRequest = z.input<typeof scheduleBodySchema>;

export const scheduleQuerySchema = z.strictObject({
  status: repeatable(anyCase(SCHEDULE_STATUSES), ',').optional(),
  label: repeatable(textSchema(200).regex(/^[^=]+=/, { error: 'must be written name=value' }))
    .optional()
    .meta({ description: '`name=value`. Given several times, all must match.' }),
  search: textSchema(200)
    .optional()
    .meta({ description: 'The start of an id, or words that are all in the id, handler or description.' }),
  ...pageFields,
});
export type ScheduleQuery = z.input<typeof scheduleQuerySchema>;

export const pauseRequestSchema = z.strictObject({ note: noteSchema.optional() });
export type PauseRequest = z.input<typeof pauseRequestSchema>;

export const resumeRequestSchema = z.strictObject({
  catchUp: z.boolean().optional().meta({
    description: 'Hands the fires of the pause to the misfire policy. The default is true with RUN_ALL.',
  }),
});
export type ResumeRequest = z.input<typeof resumeRequestSchema>;

export const runNowRequestSchema = z.strictObject({
  payload: payloadSchema.optional(),
  overlap: overlapSchema.optional().meta({ description: "In place of the schedule's, for this run." }),
});
export type RunNowRequest = z.input<typeof runNowRequestSchema>;
