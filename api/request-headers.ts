import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { digestOf } from '../domain/digest';
import { ApiError } from './problem';

const keyError = 'must be 1 to 255 characters';

export const idempotencyHeaders = z.object({
  'idempotency-key': z
    .string()
    .min(1, { error: keyError })
    .max(255, { error: keyError })
    .optional()
    .meta({ description: 'A repeat with the same key is answered with what the first call made.' }),
});
export type IdempotencyHeaders = z.output<typeof idempotencyHeaders>;

/** Names what a request makes. One key gives another token in each `scope`. */
export function tokenOf(headers: IdempotencyHeaders, ...scope: string[]): string {
  return digestOf([...scope, headers['idempotency-key'] ?? randomUUID()]);
}

export function idempotencyConflict(): ApiError {
  return new ApiError(
    'idempotency_conflict',
    'Idempotency-Key: was used with another body, so use a new key',
  );
}

/** A shell strips a tag's quotes and a compressing proxy adds `W/`, and neither changes what is meant. */
function entityTags(header: string): string[] {
  const tags = header.split(',').map((tag) => tag.trim().replace(/^(W\/)?"?|"$/g, ''));
  return tags.map((tag) => (tag === '*' ? tag : `"${tag}"`));
}

export const preconditionHeaders = z.object({
  'if-match': z
    .string()
    .max(1000)
    .transform(entityTags)
    .optional()
    .meta({ description: "The change is made only if this is still the schedule's ETag." }),
});
