import type { Problem } from '../../domain/api/problem';

const FIRST_BACKOFF_MS = 250;
const MAX_BACKOFF_MS = 8000;
/** A caller would rather hear of a longer wait than sit through it. */
const MAX_RETRY_AFTER_MS = 60_000;
const AWAY_STATUSES = [502, 503, 504];

export interface Answer {
  status: number;
  headers: Headers;
  /** Parsed if it is JSON, else text. */
  body: unknown;
}

export function problemOf({ headers, body }: Answer): Problem | undefined {
  return headers.get('content-type')?.startsWith('application/problem+json') ? (body as Problem) : undefined;
}

/** The header is seconds or, from a proxy, a date. */
export function retryAfterMs(answer: Answer | null): number | undefined {
  const header = answer?.headers.get('retry-after') ?? '';
  const ms = /^\d+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now();
  return Number.isNaN(ms) ? undefined : Math.max(0, ms);
}

/** Whether the call may have applied though it was not answered so. `null` is no answer at all. */
export function isInDoubt(answer: Answer | null): boolean {
  return answer === null || AWAY_STATUSES.includes(answer.status);
}

export function isWorthRepeating(answer: Answer | null, isRepeatable: boolean): boolean {
  if ((retryAfterMs(answer) ?? 0) > MAX_RETRY_AFTER_MS) return false;
  if (answer?.status === 429) return problemOf(answer)?.code !== 'quota_exceeded';
  return isRepeatable && isInDoubt(answer);
}

/** Never less than `Retry-After`, and jittered, so that callers refused together do not come back together. */
export function delayMs(retries: number, answer: Answer | null): number {
  const backoffMs = Math.min(FIRST_BACKOFF_MS * 2 ** retries, MAX_BACKOFF_MS);
  return Math.max(retryAfterMs(answer) ?? 0, backoffMs / 2) + (Math.random() * backoffMs) / 2;
}
