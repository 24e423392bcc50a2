import { z } from 'zod';
import { stableFraction } from '../calendar/spread';
import { digestOf } from '../digest';
import { durationMs, durationSchema } from '../duration';
import { instantSchema } from '../instant';
import type { RunInput } from './input';
import { enqueueAtOf, leadMs, PRIORITIES } from './lead';
import { templateFields, templateOf } from './template';

export const MAX_JOB_DELAY_MS = 30 * 86_400_000;
/** A job due sooner than this is not parked: the work would not be done any earlier. */
const MIN_PARKED_MS = 10_000;

const jobFields = {
  runAt: instantSchema
    .optional()
    .meta({ description: 'When to run, 30 days out at most. A past instant runs now.' }),
  delay: durationSchema({ min: '0ms', max: '30d' })
    .optional()
    .meta({ description: 'How long from now to run.' }),
  expiresAfter: durationSchema({ min: '1s', max: '30d' })
    .optional()
    .meta({ description: 'If no worker has taken the job this long after it was due, it is MISSED.' }),
  ...templateFields,
};

export const jobBodySchema = z.strictObject(jobFields).superRefine(({ runAt, delay }, ctx) => {
  if ((runAt === undefined) !== (delay === undefined)) return;
  const message = runAt === undefined ? 'give runAt or delay' : 'give runAt or delay, not both';
  ctx.addIssue({ code: 'custom', path: ['runAt'], message });
});
export type JobBody = z.output<typeof jobBodySchema>;

function jobDueAt({ runAt, delay = '0ms' }: JobBody, now: number): number {
  return runAt === undefined ? now + durationMs(delay) : Date.parse(runAt);
}

/** Within the usual lead, the time that is left is shared out, so that a batch is not prepared all at once. */
function readyAt(key: string, dueAt: number, now: number): number {
  const leftMs = dueAt - now;
  if (leftMs < MIN_PARKED_MS) return dueAt;
  return Math.max(dueAt - leadMs(key), now + Math.round(stableFraction(`${key}~near`) * leftMs * 0.75));
}

export function jobInput(tenantId: string, jobId: string, body: JobBody, now: number): RunInput {
  const dueAt = jobDueAt(body, now);
  const template = templateOf(body);
  const lifeMs = body.expiresAfter === undefined ? Infinity : durationMs(body.expiresAfter);
  // With no worker, an expiring job is put back on its queue once in each `lifeMs`.
  const earliestAt = Math.max(readyAt(`${tenantId}~${jobId}`, dueAt, now), dueAt - lifeMs);
  return {
    identity: {
      tenantId,
      jobId,
      trigger: 'JOB',
      scheduledAt: dueAt,
      dueAt,
      idempotencyKey: digestOf([tenantId, 'job', jobId, dueAt]),
      requestDigest: digestOf(body),
    },
    template,
    enqueueAt: enqueueAtOf(template, earliestAt, dueAt),
    expiresAt: lifeMs === Infinity ? undefined : dueAt + lifeMs,
    untimed: dueAt < now || undefined,
    priority: PRIORITIES.normal,
  };
}

/** A new run of the same job, due now, with the same `scheduledAt` and idempotency key. */
export function jobRetryInput({ identity, template }: RunInput, retryOf: string, now: number): RunInput {
  return {
    identity: { ...identity, trigger: 'RETRY', dueAt: now, retryOf, requestDigest: undefined },
    template,
    enqueueAt: now,
    priority: PRIORITIES.normal,
  };
}
