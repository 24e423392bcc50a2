import type { Client } from '@temporalio/client';
import { TokenBucket } from 'limiter';
import pLimit from 'p-limit';
import type { Quotas } from '../domain/tenant';
import { withinDeadline } from '../temporal-config/deadline';
import { ApiError } from './problem';
import { WRITE_DEADLINE_MS } from './route';

const REQUESTS_AT_ONCE = 32;
const FANNED_CALLS_AT_ONCE = 16;
const MAX_WAITING = 1000;
const MAX_WAIT_MS = 20_000;

function rateLimited(detail: string, limit: number): ApiError {
  return new ApiError('rate_limited', detail, { limit }, { 'Retry-After': '1' });
}

function tooManyAtOnce(): ApiError {
  return rateLimited(`Too many calls at once: ${REQUESTS_AT_ONCE} are served at a time`, REQUESTS_AT_ONCE);
}

/** One caller's share of this process and of Temporal. Its flood waits in its own line, and delays nobody else. */
export class Share {
  private readonly requests = pLimit(REQUESTS_AT_ONCE);
  private readonly fannedCalls = pLimit(FANNED_CALLS_AT_ONCE);
  private bucket?: TokenBucket;

  constructor(private readonly client: Client) {}

  /** Counts one call against the tenant's rate, or throws. */
  charge({ apiCallsPerSecond, apiBurst }: Quotas): void {
    if (this.bucket?.tokensPerInterval !== apiCallsPerSecond || this.bucket.bucketSize !== apiBurst) {
      this.bucket = new TokenBucket({
        bucketSize: apiBurst,
        tokensPerInterval: apiCallsPerSecond,
        interval: 'second',
      });
      this.bucket.content = apiBurst;
    }
    if (this.bucket.tryRemoveTokens(1)) return;
    const detail = `Too many calls: the limit is ${apiCallsPerSecond} a second, in bursts of ${apiBurst}`;
    throw rateLimited(detail, apiCallsPerSecond);
  }

  serve<T>(request: () => Promise<T>): Promise<T> {
    if (this.requests.pendingCount >= MAX_WAITING) throw tooManyAtOnce();
    const giveUpAt = performance.now() + MAX_WAIT_MS;
    return this.requests(() => {
      if (performance.now() > giveUpAt) throw tooManyAtOnce();
      return request();
    });
  }

  /** Only a few items join the line at a time, so a list is not held up by a whole batch. A failure ends it. */
  async fanOut<Item, Result>(items: Item[], call: (item: Item) => Promise<Result>): Promise<Result[]> {
    const own = pLimit(FANNED_CALLS_AT_ONCE);
    const timed = (item: Item): Promise<Result> =>
      withinDeadline(this.client, WRITE_DEADLINE_MS, () => call(item));
    try {
      return await Promise.all(items.map((item) => own(() => this.fannedCalls(timed, item))));
    } finally {
      own.clearQueue();
    }
  }
}
