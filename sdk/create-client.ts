import { type ClientOptions, type Handlers, NeverlostClient } from './client';
import { checkedUrl } from './client/transport';
import { findApiKey, localValue, variable } from './environment';

export const DEFAULT_URL = 'http://127.0.0.1:8080';

/** A client whose URL and key default to NEVERLOST_URL and NEVERLOST_API_KEY, then to the local platform's. */
export function createClient<H = Handlers>(options: Partial<ClientOptions> = {}): NeverlostClient<H> {
  const localUrl = (): string => localValue('apiUrl') ?? DEFAULT_URL;
  const url = options.url ?? variable('NEVERLOST_URL') ?? localUrl();
  const apiKey = findApiKey(options.apiKey, checkedUrl(url), () => checkedUrl(localUrl()));
  return new NeverlostClient({ ...options, url, apiKey });
}
