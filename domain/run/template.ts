import { z } from 'zod';
import type { Backoff } from '../backoff';
import { durationMs, durationSchema } from '../duration';
import { MAX_NAME_LENGTH, nameSchema } from '../name';
import { payloadSchema } from '../payload';

function between(min: number, max: number, kind: 'number' | 'whole number' = 'number'): z.ZodNumber {
  const error = `must be a ${kind} from ${min} to ${max}`;
  const number = kind === 'number' ? z.number({ error }) : z.int({ error });
  return number.min(min, { error }).max(max, { error });
}

const backoffSchema = durationSchema({ min: '1ms', max: '30d' });
const heartbeatSchema = durationSchema({ min: '1s', max: '30d' });

const retrySchema = z.strictObject({
  maxAttempts: between(1, 10, 'whole number').default(3),
  initialBackoff: backoffSchema.default('30s'),
  multiplier: between(1, 100).default(4),
  maxBackoff: backoffSchema.default('1h'),
  jitter: between(0, 1).default(0.2),
});

const heartbeatTimeoutSchema = z
  .string({ error: 'must be a duration such as "1m", or "off"' })
  .transform((text, ctx) => {
    if (text.trim().toLowerCase() === 'off') return 'off';
    const { data, error } = heartbeatSchema.safeParse(text);
    for (const { message } of error?.issues ?? []) ctx.addIssue({ code: 'custom', message });
    return data ?? z.NEVER;
  });

/** The fields that schedules and jobs share: what to run, and how hard to try. */
export const templateFields = {
  handler: nameSchema(MAX_NAME_LENGTH).meta({ description: 'The activity that workers register.' }),
  queue: nameSchema(MAX_NAME_LENGTH).default('default').meta({ description: 'The queue that workers poll.' }),
  payload: payloadSchema.default({}),
  retry: retrySchema.prefault({}),
  timeout: durationSchema({ min: '100ms', max: '30d' })
    .default('24h')
    .meta({ description: 'The longest an attempt may take, queue time aside.' }),
  heartbeatTimeout: heartbeatTimeoutSchema
    .default('1m')
    .meta({ description: 'The silence after which an attempt ends, or "off".' }),
};
export type TemplateFields = z.output<z.ZodObject<typeof templateFields>>;

/** The same in numbers, as the run workflow needs it. */
export interface RunTemplate {
  handler: string;
  queue: string;
  payload: unknown;
  backoff: Backoff;
  timeoutMs: number;
  heartbeatTimeoutMs?: number;
}

export function templateOf(fields: TemplateFields): RunTemplate {
  const { handler, queue, payload, retry, timeout, heartbeatTimeout } = fields;
  const { maxAttempts, multiplier, jitter } = retry;
  const [initialMs, maxMs] = [durationMs(retry.initialBackoff), durationMs(retry.maxBackoff)];
  return {
    handler,
    queue,
    payload,
    backoff: { maxAttempts, initialMs, multiplier, maxMs, jitter },
    timeoutMs: durationMs(timeout),
    heartbeatTimeoutMs: heartbeatTimeout === 'off' ? undefined : durationMs(heartbeatTimeout),
  };
}
