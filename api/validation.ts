import { z } from 'zod';
import type { FieldError } from '../domain/api/problem';
import { EARLIEST_INDEXED_AT, toInstant } from '../domain/instant';
import { cutShort, invalidField, invalidFields, shown } from './problem';

const MAX_ERRORS = 10;

const KINDS: Record<string, string> = {
  object: 'a JSON object',
  record: 'a JSON object',
  array: 'a list',
  boolean: 'true or false',
  string: 'one piece of text',
};

function messageOf(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === 'invalid_type') return `must be ${KINDS[issue.expected] ?? `a ${issue.expected}`}`;
  if (issue.code !== 'unrecognized_keys') return undefined;
  const allowed = issue.inst instanceof z.ZodObject ? Object.keys(issue.inst.shape) : [];
  return allowed.length > 0 ? `is unknown: use ${allowed.join(', ')}` : 'is unknown: this call takes none';
}

function valueAt(input: unknown, path: PropertyKey[]): unknown {
  // A repeatable query parameter that was given once is text, though its issue names an index.
  const step = (value: unknown, key: PropertyKey): unknown =>
    typeof value === 'object' && value !== null ? Reflect.get(value, key) : value;
  return path.reduce(step, input);
}

function fieldErrorsOf(issue: z.core.$ZodIssue, input: unknown, whole: string): FieldError[] {
  const at = (path: PropertyKey[], message: string): FieldError => {
    const value = valueAt(input, path);
    const named = whole === 'query' ? path.slice(0, 1) : path;
    const field = cutShort(named.join('.')) || whole;
    if (value !== undefined) return { field, message, received: shown(value) };
    return { field, message: issue.code === 'invalid_type' ? `is required, and ${message}` : message };
  };
  if (issue.code === 'unrecognized_keys') {
    return issue.keys.slice(0, MAX_ERRORS).map((key) => at([...issue.path, key], issue.message));
  }
  const cause = issue.code === 'invalid_key' ? issue.issues[0] : undefined;
  return [at(issue.path, (cause ?? issue).message)];
}

/** Throws a refusal that names each bad field, the value received and what is allowed. */
export function validated<T>(schema: z.ZodType<T>, input: unknown, whole: string): T {
  const result = schema.safeParse(input, { error: messageOf });
  if (result.success) return result.data;
  const issues = result.error.issues.slice(0, MAX_ERRORS);
  throw invalidFields(issues.flatMap((issue) => fieldErrorsOf(issue, input, whole)).slice(0, MAX_ERRORS));
}

/** An instant that becomes a run's `scheduledAt` must be one that Temporal can index. */
export function checkIndexable(field: string, instant: string): void {
  if (Date.parse(instant) >= EARLIEST_INDEXED_AT) return;
  throw invalidField(field, instant, `must be ${toInstant(EARLIEST_INDEXED_AT)} or later`);
}
