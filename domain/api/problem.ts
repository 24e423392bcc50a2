import { z } from 'zod';

/** Every `code` of an error, with its HTTP status. A code never changes its meaning. */
export const PROBLEM_STATUSES = {
  invalid_request: 400,
  invalid_json: 400,
  unauthorized: 401,
  forbidden: 403,
  not_found: 404,
  method_not_allowed: 405,
  already_exists: 409,
  overlap: 409,
  job_conflict: 409,
  job_canceled: 409,
  run_ended: 409,
  not_retryable: 409,
  idempotency_conflict: 409,
  no_calendar: 409,
  limit_reached: 409,
  precondition_failed: 412,
  body_too_large: 413,
  unsupported_encoding: 415,
  quota_exceeded: 429,
  rate_limited: 429,
  headers_too_large: 431,
  internal: 500,
  unavailable: 503,
} as const;
export type ProblemCode = keyof typeof PROBLEM_STATUSES;

const fieldErrorSchema = z.object({
  field: z.string().meta({ description: 'A path such as `retry.maxAttempts`, or a parameter or header.' }),
  message: z.string().meta({ description: 'What is wrong, and what is allowed.' }),
  received: z.string().optional().meta({ description: 'The value as JSON, cut short.' }),
});
export type FieldError = z.infer<typeof fieldErrorSchema>;

/** RFC 9457. */
export const problemSchema = z
  .object({
    type: z.string(),
    title: z.string(),
    status: z.int(),
    code: z.enum(Object.keys(PROBLEM_STATUSES) as ProblemCode[]),
    detail: z.string(),
    errors: z.array(fieldErrorSchema).optional(),
    blockedBy: z.string().optional().meta({ description: 'With `overlap`: the open run.' }),
    state: z.string().optional().meta({ description: 'The state of the run that is the cause.' }),
    quota: z.string().optional().meta({ description: 'With `quota_exceeded`: which one.' }),
    limit: z.int().optional(),
  })
  .meta({ id: 'Problem' });
export type Problem = z.infer<typeof problemSchema>;
