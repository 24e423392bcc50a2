import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { SetupError } from './client/errors';

const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;

/** A blank variable counts as unset, as Compose and Kubernetes leave them. */
export function variable(name: string): string | undefined {
  return process.env[name]?.trim() || undefined;
}

function dataDir(): string {
  return resolve(variable('NEVERLOST_DATA_DIR') ?? '.neverlost');
}

/** What a `neverlost start` in this folder has left for its clients. */
export function localValue(file: 'api.key' | 'api.url' | 'gateway.address'): string | undefined {
  const path = join(dataDir(), file);
  return existsSync(path) ? readFileSync(path, 'utf8').trim() : undefined;
}

export function isLoopback({ hostname }: URL): boolean {
  return LOOPBACK.test(hostname);
}

/** The local key goes only to the local platform, never to whichever host a variable names. */
export function findApiKey(given: string | undefined, target: URL): string {
  const isLocal = isLoopback(target) || target.hostname === localHostname();
  const apiKey = given ?? variable('NEVERLOST_API_KEY') ?? (isLocal ? localValue('api.key') : undefined);
  if (apiKey !== undefined) return apiKey;
  const elsewhere = isLocal
    ? `, or run where "neverlost start" keeps its data (no api.key in ${dataDir()})`
    : '';
  throw new SetupError(`No API key: set NEVERLOST_API_KEY to your tenant's key${elsewhere}.`);
}

function localHostname(): string | undefined {
  const url = localValue('api.url');
  return url && new URL(url).hostname;
}
