import { STATUS_CODES } from 'node:http';
import { status } from '@grpc/grpc-js';
import { type FieldError, type Problem, PROBLEM_STATUSES, type ProblemCode } from '../domain/api/problem';
import { grpcCodeOf } from '../temporal-config/connection';
import { TemporalTimeoutError } from '../temporal-config/deadline';
import { QuotaExceededError } from '../tenants/admission';
import { TooManyKeysError } from '../tenants/directory';

const MAX_SHOWN_LENGTH = 100;

type Extensions = Pick<Problem, 'errors' | 'blockedBy' | 'state' | 'quota' | 'limit'>;

/** A refusal whose text is meant for the caller. */
export class ApiError extends Error {
  override readonly name = 'ApiError';

  constructor(
    readonly code: ProblemCode,
    detail: string,
    readonly extensions: Extensions = {},
    readonly headers: Record<string, string> = {},
  ) {
    super(detail);
  }

  get problem(): Problem {
    const { code, message: detail } = this;
    const status = PROBLEM_STATUSES[code];
    return {
      type: 'about:blank',
      title: STATUS_CODES[status] ?? '',
      status,
      code,
      detail,
      ...this.extensions,
    };
  }
}

export function cutShort(text: string): string {
  return text.length > MAX_SHOWN_LENGTH ? `${text.slice(0, MAX_SHOWN_LENGTH)}...` : text;
}

/** A caller's value as it appears in an error. */
export function shown(value: unknown): string {
  return cutShort(JSON.stringify(value));
}

export function notFound(kind: string, id: string): ApiError {
  return new ApiError('not_found', `There is no ${kind} ${shown(id)}`);
}

export function found<T>(thing: T | undefined, kind: string, id: string): T {
  if (thing === undefined) throw notFound(kind, id);
  return thing;
}

export function invalidFields(errors: FieldError[]): ApiError {
  const lines = errors.map(({ field, message, received }) =>
    received === undefined || message.includes(received)
      ? `${field}: ${message}`
      : `${field}: ${message} (received ${received})`,
  );
  return new ApiError('invalid_request', lines.join('; '), { errors });
}

export function invalidField(field: string, value: unknown, message: string): ApiError {
  return invalidFields([{ field, message, received: shown(value) }]);
}

export function unavailable(detail: string): ApiError {
  return new ApiError('unavailable', detail, {}, { 'Retry-After': '1' });
}

function isOutage(error: unknown): boolean {
  const code = grpcCodeOf(error);
  return error instanceof TemporalTimeoutError || (code !== undefined && code !== status.INVALID_ARGUMENT);
}

/** The one way from anything thrown to what the caller is told. Internal text stays out. */
export function apiErrorOf(error: unknown): ApiError {
  if (error instanceof ApiError) return error;
  if (error instanceof QuotaExceededError) {
    const { quota, limit } = error;
    return new ApiError('quota_exceeded', error.message, { quota, limit }, { 'Retry-After': '10' });
  }
  if (error instanceof TooManyKeysError) return new ApiError('limit_reached', error.message);
  // The router decodes a path before any route sees it.
  if (error instanceof URIError) {
    return invalidFields([{ field: 'path', message: 'has a % that does not start a valid escape' }]);
  }
  if (isOutage(error)) {
    return unavailable('Temporal or the platform worker did not answer. A write may have applied: repeat it');
  }
  return new ApiError('internal', 'The request failed for a reason that is in the server log');
}
