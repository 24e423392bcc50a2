import { SetupError } from './client/errors';
import { type DataFile, dataDirOf, readDataFile } from './data-dir';

const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;

/** A blank variable counts as unset, as Compose and Kubernetes leave them. */
export function variable(name: string): string | undefined {
  return process.env[name]?.trim() || undefined;
}

/** What a `neverlost start` in this folder has left for its clients. */
export function localValue(file: DataFile): string | undefined {
  return readDataFile(dataDirOf(process.env), file);
}

export function isLoopback({ hostname }: URL): boolean {
  return LOOPBACK.test(hostname);
}

export function isSameAddress(one: URL, other: URL): boolean {
  const originOf = ({ origin }: URL): string => origin.replace(/\/\/localhost(?=:|$)/, '//127.0.0.1');
  return originOf(one) === originOf(other);
}

/** The local key goes only to `local`, the local platform's own address, never to whichever one a variable names. */
export function findApiKey(given: string | undefined, target: URL, local: () => URL): string {
  const named = given ?? variable('NEVERLOST_API_KEY');
  if (named !== undefined) return named;
  const isLocal = isSameAddress(target, local());
  const apiKey = isLocal ? localValue('apiKey') : undefined;
  if (apiKey !== undefined) return apiKey;
  const elsewhere = isLocal
    ? `, or run where "neverlost start" keeps its data (no api.key in ${dataDirOf(process.env)})`
    : '';
  throw new SetupError(`No API key: set NEVERLOST_API_KEY to your tenant's key${elsewhere}.`);
}
