import { z } from 'zod';

export const ENDED_STATES = ['SUCCEEDED', 'FAILED', 'CANCELED', 'SKIPPED_OVERLAP', 'MISSED'] as const;
export const RUN_STATES = ['SCHEDULED', 'QUEUED', 'RUNNING', 'RETRYING', ...ENDED_STATES] as const;
export const TRIGGERS = ['SCHEDULE', 'JOB', 'MANUAL', 'BACKFILL', 'RETRY'] as const;
export type EndedState = (typeof ENDED_STATES)[number];
export type RunState = (typeof RUN_STATES)[number];
export type Trigger = (typeof TRIGGERS)[number];

export function isEnded(state: RunState): boolean {
  return ENDED_STATES.some((ended) => ended === state);
}

/** Why a run ended with no word from a worker. */
const REASONS = [
  'overlap',
  'replaced',
  'outside_window',
  'superseded',
  'backlog_full',
  'expired',
  'canceled',
  'schedule_deleted',
  'terminated',
] as const;
export type Reason = (typeof REASONS)[number];

const instant = z.iso.datetime();

const coversSchema = z
  .object({ count: z.int(), firstAt: instant })
  .meta({ description: 'Present when this stands for several fires, of which `scheduledAt` is the last.' });

const attemptSchema = z.object({
  number: z.int(),
  startedAt: instant,
  endedAt: instant.optional(),
  worker: z.string(),
  error: z
    .object({ message: z.string(), type: z.string().optional(), stack: z.string().optional() })
    .optional(),
  deliveries: z
    .int()
    .optional()
    .meta({ description: 'Present when the attempt was delivered more than once.' }),
});

/** The one argument of a tenant's handler. */
const deliverySchema = z.object({
  runId: z.string(),
  idempotencyKey: z.string(),
  attempt: z.int(),
  scheduledAt: instant,
  trigger: z.enum(TRIGGERS),
  scheduleId: z.string().optional(),
  jobId: z.string().optional(),
  payload: z.unknown(),
  covers: coversSchema.optional(),
});
export type Delivery = z.infer<typeof deliverySchema>;

/** A run as the API shows it. Lists leave out `payload` and `result`. */
export const runSchema = deliverySchema
  .omit({ runId: true, attempt: true, payload: true })
  .extend({
    id: z.string(),
    state: z.enum(RUN_STATES),
    handler: z.string(),
    queue: z.string(),
    dueAt: instant.meta({ description: '`scheduledAt` plus the spread of the schedule.' }),
    queuedAt: instant.optional(),
    endedAt: instant.optional(),
    nextAttemptAt: instant.optional(),
    attempts: z.array(attemptSchema),
    reason: z.enum(REASONS).optional(),
    blockedBy: z.string().optional(),
    retryOf: z.string().optional(),
    backfillId: z.string().optional(),
    note: z.string().optional(),
    payload: z.unknown().optional(),
    result: z.unknown().optional(),
  })
  .meta({ id: 'Run' });
export type Run = z.infer<typeof runSchema>;
