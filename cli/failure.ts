import type { ProblemCode } from '../domain/api/problem';
import { ApiError, ConnectionError, isApiError, SetupError } from '../sdk/client/errors';
import { CommandError, EXIT, type ExitCode } from './exit';

const EXIT_CODES: Record<number, ExitCode> = {
  400: EXIT.invalid,
  401: EXIT.denied,
  403: EXIT.denied,
  404: EXIT.notFound,
  409: EXIT.conflict,
  412: EXIT.conflict,
  413: EXIT.invalid,
  429: EXIT.conflict,
  503: EXIT.unavailable,
};

const KEY_ADVICE = 'Check NEVERLOST_API_KEY, or NEVERLOST_ADMIN_KEY for "tenants" and --all-tenants.';
const ADVICE: Partial<Record<ProblemCode, string>> = {
  unauthorized: KEY_ADVICE,
  forbidden: KEY_ADVICE,
  not_found: 'Check the id against "list", and the tenant with "neverlost tenants whoami".',
  overlap: 'Wait for that run, cancel it with "neverlost runs cancel", or add --overlap ALLOW or QUEUE.',
  quota_exceeded: 'See your usage with "neverlost tenants whoami". The admin can raise a quota.',
  rate_limited: 'Wait a moment, and run the command again.',
  unavailable: 'Try again shortly. A write may have applied.',
  internal: "The platform's log has the cause: ask whoever runs it.",
};

/** An expected failure, as its exit code and what to tell the user. Undefined for a bug. */
export function explained(error: unknown): CommandError | undefined {
  if (error instanceof CommandError) return error;
  if (error instanceof SetupError) return new CommandError(EXIT.invalid, error.message);
  if (error instanceof ConnectionError) {
    const advice = 'Start it with "neverlost start", or say where it is with --url or NEVERLOST_URL.';
    return new CommandError(EXIT.unavailable, error.message, advice);
  }
  if (!(error instanceof ApiError)) return undefined;
  const advice = ADVICE[error.code];
  const exitCode = error.code === 'rate_limited' ? EXIT.unavailable : EXIT_CODES[error.status];
  return new CommandError(exitCode ?? EXIT.failure, error.message, ...(advice ? [advice] : []));
}

export async function unlessMissing<T>(read: Promise<T>): Promise<T | undefined> {
  try {
    return await read;
  } catch (error) {
    if (isApiError(error, 'not_found')) return undefined;
    throw error;
  }
}
