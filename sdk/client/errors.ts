import type { FieldError, Problem, ProblemCode } from '../../domain/api/problem';

/** Every error that the SDK itself throws. */
export class NeverlostError extends Error {
  override name = 'NeverlostError';
}

/** An option, a variable or an argument is wrong. The message says what to change. */
export class SetupError extends NeverlostError {
  override name = 'SetupError';
}

/** No answer came from the API itself, so a write may or may not have applied. */
export class ConnectionError extends NeverlostError {
  override name = 'ConnectionError';
}

/** The API refused the call. Tell refusals apart by `code`. */
export class ApiError extends NeverlostError {
  override name = 'ApiError';
  readonly status: number;
  readonly code: ProblemCode;
  /** With `invalid_request`: each field, its value and what is allowed. */
  readonly errors: FieldError[];

  constructor(
    readonly problem: Problem,
    readonly retryAfterMs?: number,
  ) {
    super(problem.detail);
    this.status = problem.status;
    this.code = problem.code;
    this.errors = problem.errors ?? [];
  }
}

/** Whether `error` is a refusal by the API and, if codes are given, one of those. */
export function isApiError(error: unknown, ...codes: ProblemCode[]): error is ApiError {
  return error instanceof ApiError && (codes.length === 0 || codes.includes(error.code));
}
