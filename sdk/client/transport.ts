import fetchRetry from 'fetch-retry';
import type { Page } from '../../domain/api/page';
import { checkedApiKey } from './api-key';
import { ApiError, ConnectionError, SetupError } from './errors';
import { type Answer, delayMs, isInDoubt, isWorthRepeating, problemOf, retryAfterMs } from './retry';

export interface ClientOptions {
  /** Where the API is, without `/v1`. */
  url: string;
  /** A tenant's key, or the admin key for `admin`. Health and OpenAPI need none. */
  apiKey?: string;
  /** Further tries after a call that is safe to repeat. Default: 4. */
  retries?: number;
  /** For each try. Default: 30,000. */
  timeoutMs?: number;
  fetch?: typeof fetch;
}

export interface CallOptions {
  signal?: AbortSignal;
}

export interface KeyedCallOptions extends CallOptions {
  /** Calls with the same key make one run or backfill. Default: a new key, kept through this call's retries. */
  idempotencyKey?: string;
}

export interface Call extends CallOptions {
  query?: object;
  body?: unknown;
  headers?: Record<string, string | undefined>;
  /** False if a second one would not have the same effect. Such a call is repeated only when it was rate limited. */
  isRepeatable?: boolean;
}

export type Method = 'GET' | 'PUT' | 'POST' | 'PATCH' | 'DELETE';

/** A template tag that keeps each id inside its own path segment. */
export function path(parts: TemplateStringsArray, ...ids: string[]): string {
  for (const id of ids) {
    // A URL drops these segments however they are encoded, and the call would go to another route.
    if (typeof id !== 'string' || /^\.{0,2}$/.test(id)) {
      throw new SetupError(`id: ${JSON.stringify(id)} must be text that starts with a letter or digit`);
    }
  }
  return String.raw(parts, ...ids.map(encodeURIComponent));
}

/** `randomUUID` is missing from pages that are served without TLS. */
export function newIdempotencyKey(): string {
  return crypto.getRandomValues(new Uint32Array(4)).join('-');
}

export function keyed({ idempotencyKey, signal }: KeyedCallOptions = {}): Call {
  return { signal, headers: { 'idempotency-key': idempotencyKey ?? newIdempotencyKey() } };
}

export function checkedUrl(text: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url && /^https?:$/.test(url.protocol) && !url.username && !url.password) return url;
  const shown = JSON.stringify(String(text).replace(/\/\/.*@/, '//…@'));
  throw new SetupError(`url (NEVERLOST_URL): ${shown} must be like http://host:8080 or https://host`);
}

export class Transport {
  readonly url: string;
  // A private name, so that logging a client does not show its key.
  readonly #apiKey?: string;
  private readonly retries: number;
  private readonly timeoutMs: number;
  private readonly fetch?: typeof fetch;

  constructor({ url, apiKey, retries = 4, timeoutMs = 30_000, fetch }: ClientOptions) {
    const { origin, pathname } = checkedUrl(url);
    this.url = origin + pathname.replace(/(\/v1)?\/?$/, '');
    this.#apiKey = apiKey === undefined ? undefined : checkedApiKey(apiKey);
    this.retries = retries;
    this.timeoutMs = timeoutMs;
    this.fetch = fetch;
  }

  async json<Body>(method: Method, route: string, call?: Call): Promise<Body> {
    const { body, status } = await this.request(method, route, call);
    if (typeof body !== 'object') throw this.foreignAnswer(status);
    return body as Body;
  }

  async *items<Item>(
    route: string,
    query: { cursor?: string } = {},
    options?: CallOptions,
  ): AsyncGenerator<Item> {
    let cursor: string | null | undefined = query.cursor;
    do {
      const page: Page<Item> = await this.json('GET', route, { ...options, query: { ...query, cursor } });
      yield* page.items;
      cursor = page.nextCursor;
    } while (cursor);
  }

  async request(method: Method, route: string, call: Call = {}): Promise<Answer> {
    const { signal, isRepeatable = true } = call;
    const url = this.url + route + searchOf(call.query);
    const init = { method, headers: this.headersOf(call), body: JSON.stringify(call.body) };
    let wasInDoubt = false;
    const send = fetchRetry((_url: string) => this.tryOnce(url, init, signal), {
      retryDelay: (retries, _error, answer) => delayMs(retries, answer),
      retryOn: (retries, _error, answer) => {
        wasInDoubt ||= isInDoubt(answer);
        return retries < this.retries && !signal?.aborted && isWorthRepeating(answer, isRepeatable);
      },
    });
    const answer = await unlessAborted(send(url), signal);
    const problem = problemOf(answer);
    const isDeletedAlready = method === 'DELETE' && wasInDoubt && problem?.code === 'not_found';
    if (answer.status < 300 || isDeletedAlready) return answer;
    throw problem ? new ApiError(problem, retryAfterMs(answer)) : this.foreignAnswer(answer.status);
  }

  private headersOf({ headers, body }: Call): Headers {
    const all = {
      authorization: this.#apiKey && `Bearer ${this.#apiKey}`,
      'content-type': body === undefined ? undefined : 'application/json',
      ...headers,
    };
    return new Headers(
      Object.entries(all).filter((entry): entry is [string, string] => entry[1] !== undefined),
    );
  }

  /** The body is read here, so that an answer cut short is retried like one that never came. */
  private async tryOnce(url: string, init: RequestInit, caller?: AbortSignal): Promise<Answer> {
    caller?.throwIfAborted();
    const timeout = AbortSignal.timeout(this.timeoutMs);
    const signal = caller ? AbortSignal.any([caller, timeout]) : timeout;
    try {
      const response = await (this.fetch ?? fetch)(url, { ...init, signal });
      const { status, headers } = response;
      const text = await response.text();
      const isJson = text !== '' && headers.get('content-type')?.includes('json');
      return { status, headers, body: isJson ? JSON.parse(text) : text };
    } catch (cause) {
      caller?.throwIfAborted();
      const error = cause as Error & { cause?: { code?: string } };
      const why = timeout.aborted ? `none in ${this.timeoutMs} ms` : (error.cause?.code ?? error.message);
      throw new ConnectionError(`No answer from ${this.url} (${why}). Is neverlost running there?`, {
        cause,
      });
    }
  }

  private foreignAnswer(status: number): ConnectionError {
    return new ConnectionError(
      `${this.url} answered ${status}, and not as neverlost's API does. Is it the right URL?`,
    );
  }
}

function searchOf(query: object = {}): string {
  const pairs = Object.entries(query).flatMap(([name, values]: [string, unknown]) =>
    [values ?? []].flat().map((value): [string, string] => [name, String(value)]),
  );
  return pairs.length > 0 ? `?${new URLSearchParams(pairs)}` : '';
}

/** The wait between tries does not watch the signal. */
function unlessAborted<Result>(work: Promise<Result>, signal?: AbortSignal): Promise<Result> {
  return new Promise((resolve, reject) => {
    const onAbort = (): void => reject(signal?.reason);
    signal?.addEventListener('abort', onAbort);
    work.then(resolve, reject).finally(() => signal?.removeEventListener('abort', onAbort));
  });
}
