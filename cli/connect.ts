import { NeverlostClient } from '../sdk/client';
import { checkedUrl } from '../sdk/client/transport';
import { DEFAULT_URL } from '../sdk/create-client';
import { isSameAddress, variable } from '../sdk/environment';
import { dataDirOf, readDataFile } from '../sdk/data-dir';
import { CommandError, EXIT } from './exit';

/** Someone is waiting, so a platform that is not there is reported within a second or two. */
const RETRIES = 2;
const KEYS = {
  apiKey: { name: 'NEVERLOST_API_KEY', what: "your tenant's key" },
  adminKey: { name: 'NEVERLOST_ADMIN_KEY', what: 'the admin key' },
} as const;

export interface ApiOptions {
  url?: string;
  json?: boolean;
}

/** A key from the data folder goes only to the address that the platform left beside it, port included. */
export function connect(
  options: ApiOptions,
  key: keyof typeof KEYS = 'apiKey',
  retries = RETRIES,
): NeverlostClient {
  const dataDir = dataDirOf(process.env);
  const localUrl = readDataFile(dataDir, 'apiUrl');
  const url = options.url ?? variable('NEVERLOST_URL') ?? localUrl ?? DEFAULT_URL;
  const { name, what } = KEYS[key];
  const givenKey = variable(name);
  if (givenKey) return new NeverlostClient({ url, apiKey: givenKey, retries });

  const isLocal = localUrl && isSameAddress(checkedUrl(url), checkedUrl(localUrl));
  const apiKey = isLocal && readDataFile(dataDir, key);
  if (apiKey) return new NeverlostClient({ url: localUrl, apiKey, retries });
  throw new CommandError(
    EXIT.denied,
    `No key for ${checkedUrl(url).origin}: set ${name} to ${what}.`,
    localUrl && !isLocal
      ? `The key in ${dataDir} is sent only to ${localUrl}.`
      : `For a local platform, run this in the folder of "neverlost start", or set NEVERLOST_DATA_DIR (now ${dataDir}).`,
  );
}
