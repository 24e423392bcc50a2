import { Resolver } from 'node:dns/promises';
import { once } from 'node:events';
import http, { type IncomingMessage } from 'node:http';
import https from 'node:https';
import { isIP } from 'node:net';
import { literalAddressesOf, mayReach, refusalOf } from '../domain/alert/webhook-address';

export interface Post {
  url: URL;
  headers: Record<string, string>;
  body: string;
  /** CIDRs that may be reached though they are not public. */
  allow: readonly string[];
  timeoutMs: number;
}

export type Resolve = (hostname: string, signal: AbortSignal) => Promise<string[]>;

/**
 * Asks DNS directly. `dns.lookup` has two threads for the whole process, and one tenant's silent name
 * server would hold them against every other tenant, and against our own connections to Temporal.
 */
const resolveByDns: Resolve = async (hostname, signal) => {
  const resolver = new Resolver({ timeout: 2000, tries: 2 });
  signal.addEventListener('abort', () => resolver.cancel());
  const answers = await Promise.allSettled([resolver.resolve4(hostname), resolver.resolve6(hostname)]);
  return answers.flatMap((answer) => (answer.status === 'fulfilled' ? answer.value : []));
};

async function statusOf(
  { url, headers, body }: Post,
  addresses: string[],
  signal: AbortSignal,
): Promise<number> {
  const checked = addresses.map((address) => ({ address, family: isIP(address) }));
  const request = (url.protocol === 'https:' ? https : http).request(url, {
    method: 'POST',
    headers,
    signal,
    // No pooled socket and no second lookup: the connection goes to an address that was just checked.
    agent: false,
    lookup: (_hostname, _options, callback) => process.nextTick(callback, null, checked),
    ...{ autoSelectFamily: true },
  });
  try {
    request.on('error', () => undefined).end(body);
    const [response] = (await once(request, 'response', { signal })) as [IncomingMessage];
    return response.statusCode ?? 0;
  } finally {
    request.destroy();
  }
}

/**
 * Posts once, and says why that failed, if it did, in words that the URL's owner may see.
 * It follows no redirect, and reads nothing of the answer but its head.
 */
export async function guardedPost(post: Post, resolve = resolveByDns): Promise<string | undefined> {
  const { url, allow, timeoutMs } = post;
  const signal = AbortSignal.timeout(timeoutMs);
  const addresses = literalAddressesOf(url) ?? (await resolve(url.hostname, signal));
  if (addresses.length === 0) return `${url.hostname} has no address in DNS`;
  const reachable = addresses.filter((address) => mayReach(address, allow));
  if (reachable.length === 0) return refusalOf(url);
  try {
    const status = await statusOf(post, reachable, signal);
    if (status >= 200 && status < 300) return undefined;
    return `The webhook answered ${status}${status >= 300 && status < 400 ? ': redirects are not followed' : ''}`;
  } catch (error) {
    if (signal.aborted) return `The webhook did not answer within ${timeoutMs} ms`;
    return `The connection to the webhook failed (${(error as NodeJS.ErrnoException).code})`;
  }
}
