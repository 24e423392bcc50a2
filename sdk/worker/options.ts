import { readFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { checkedApiKey } from '../client/api-key';
import { SetupError } from '../client/errors';
import type { Handlers } from '../client/handlers';
import { findApiKey, localValue, variable } from '../environment';

const DEFAULT_PORT = '7244';
const MAX_GRACE_MS = 20 * 86_400_000;
/** The gateway refuses other names too, but Temporal's SDK retries that refusal for a minute. */
const NAME = /^[A-Za-z0-9][A-Za-z0-9._:-]{0,63}$/;

export type WorkerLog = Record<'info' | 'warn', (line: string) => void>;

export interface WorkerOptions {
  /** Every handler of the queue, by the name that schedules and jobs give as `handler`. */
  handlers: Handlers;
  /** Default: NEVERLOST_QUEUE, or `default`. */
  queue?: string;
  /** `host:port`, or `https://host:port` for TLS. Default: NEVERLOST_GATEWAY, or the local platform's. */
  gateway?: string;
  /** Default: NEVERLOST_API_KEY, or the local platform's. */
  apiKey?: string;
  /** Overrides the scheme of `gateway`. `ca` is PEM. Default for it: the file that NEVERLOST_TLS_CA names. */
  tls?: boolean | { ca?: string | Uint8Array; serverName?: string };
  /** The API, which is asked once whether this is the right queue. Default: NEVERLOST_URL, or the local platform's. */
  url?: string;
  /** The most runs at once. One counts until its report is answered, which a herd can delay. Default: 5,000. */
  concurrency?: number;
  /** Open polls. A herd drains at this many runs per round trip. Default: 50, or `concurrency` if less. */
  pollers?: number;
  /** How long a shutdown lets running handlers go on. Default: 20,000, inside Kubernetes' 30 s. */
  graceMs?: number;
  /** The `worker` in each attempt's record. Default: `pid@host`. */
  identity?: string;
  /** Default: the console. */
  log?: WorkerLog;
}

export interface WorkerSettings
  extends
    Required<Pick<WorkerOptions, 'queue' | 'apiKey' | 'concurrency' | 'pollers' | 'graceMs' | 'log'>>,
    Pick<WorkerOptions, 'url'> {
  identity: string;
  handlers: Map<string, Handlers[string]>;
  gateway: URL;
  address: string;
  tls: false | { serverRootCACertificate?: Uint8Array; serverNameOverride?: string };
}

export function settingsOf(options: WorkerOptions): WorkerSettings {
  const handlers = handlersOf(options.handlers);
  const queue = checkedName('queue', options.queue ?? variable('NEVERLOST_QUEUE') ?? 'default');
  const concurrency = checkedCount('concurrency', options.concurrency ?? 5000, 1, 100_000);
  const pollers = Math.min(checkedCount('pollers', options.pollers ?? 50, 1, 1000), concurrency);
  const graceMs = checkedCount('graceMs', options.graceMs ?? 20_000, 0, MAX_GRACE_MS);

  const named = options.gateway ?? variable('NEVERLOST_GATEWAY');
  const { gateway, address } = parseGateway(named ?? localGateway());
  const url = options.url ?? variable('NEVERLOST_URL') ?? (named ? undefined : localValue('apiUrl'));
  const usesLocalKey = (options.apiKey ?? variable('NEVERLOST_API_KEY')) === undefined;
  return {
    handlers,
    queue,
    concurrency,
    pollers,
    graceMs,
    gateway,
    address,
    apiKey: checkedApiKey(findApiKey(options.apiKey, gateway, () => parseGateway(localGateway()).gateway)),
    tls: tlsOf(options.tls ?? gateway.protocol === 'https:'),
    url: usesLocalKey ? localValue('apiUrl') : url,
    identity: options.identity ?? `${process.pid}@${hostname()}`,
    log: options.log ?? console,
  };
}

function handlersOf(handlers: Handlers | undefined): WorkerSettings['handlers'] {
  const entries = Object.entries(handlers ?? {});
  if (entries.length === 0) throw new SetupError('handlers: give at least one, as in { expireCart(run) {} }');
  for (const [name, handler] of entries) {
    checkedName('handler', name);
    if (typeof handler !== 'function') {
      throw new SetupError(`handlers.${name}: must be a function, not ${typeof handler}`);
    }
  }
  return new Map(entries.map(([name, handler]) => [name, handler.bind(handlers)]));
}

function checkedName(field: string, name: string): string {
  if (NAME.test(name)) return name;
  const rule = 'must be 1 to 64 characters from A-Z a-z 0-9 . _ : - and start with a letter or digit';
  throw new SetupError(`${field}: ${JSON.stringify(name)} ${rule}`);
}

function checkedCount(field: string, value: number, min: number, max: number): number {
  if (Number.isInteger(value) && value >= min && value <= max) return value;
  const shown = typeof value === 'string' ? JSON.stringify(value) : value;
  throw new SetupError(`${field}: ${shown} must be a whole number from ${min} to ${max}`);
}

/** The local API and gateway share one certificate, or have none. */
function localGateway(): string {
  const scheme = localValue('apiUrl')?.startsWith('https:') ? 'https://' : '';
  return scheme + (localValue('gatewayAddress') ?? `127.0.0.1:${DEFAULT_PORT}`);
}

function parseGateway(text: string): Pick<WorkerSettings, 'gateway' | 'address'> {
  const [, scheme = 'http://', host, port] =
    /^(https?:\/\/)?([\w.-]+|\[[\da-f:.]+\])(?::(\d+))?\/?$/.exec(text.trim().toLowerCase()) ?? [];
  const address = `${host}:${port ?? (scheme === 'https://' ? '443' : DEFAULT_PORT)}`;
  if (host && URL.canParse(scheme + address)) return { gateway: new URL(scheme + address), address };
  throw new SetupError(
    `gateway (NEVERLOST_GATEWAY): ${JSON.stringify(text)} must be host:port, or https://host:port for TLS`,
  );
}

function tlsOf(tls: NonNullable<WorkerOptions['tls']>): WorkerSettings['tls'] {
  if (tls === false) return false;
  const { ca = caFromFile(), serverName } = tls === true ? {} : tls;
  return { serverRootCACertificate: ca === undefined ? ca : Buffer.from(ca), serverNameOverride: serverName };
}

function caFromFile(): Buffer | undefined {
  const path = variable('NEVERLOST_TLS_CA');
  try {
    return path === undefined ? undefined : readFileSync(path);
  } catch (cause) {
    const message = `NEVERLOST_TLS_CA: ${JSON.stringify(path)} must be the path of a readable PEM file`;
    throw new SetupError(message, { cause });
  }
}
