import { readFileSync } from 'node:fs';
import { createSecureContext } from 'node:tls';
import ipaddr from 'ipaddr.js';
import { z } from 'zod';
import { durationMs, durationSchema } from '../domain/duration';
import { LOG_LEVELS } from '../temporal-config/log';
import { StartError } from '../temporal-config/start-error';
import { dataDirOf } from '../sdk/data-dir';

const SECRET_VARIABLES = ['NEVERLOST_ADMIN_KEY', 'NEVERLOST_SECRET', 'NEVERLOST_PREVIOUS_SECRET'] as const;
const MIN_EXPOSED_SECRET_LENGTH = 16;

function wholeNumber(max: number): z.ZodType<number, string> {
  const error = `must be a whole number from 1 to ${max}`;
  return z
    .string()
    .regex(/^\d+$/, { error })
    .transform(Number)
    .pipe(z.number().min(1, { error }).max(max, { error }));
}

const portSchema = wholeNumber(65_535);
const thresholdSchema = durationSchema({ min: '1s', max: '1d' }).transform(durationMs);

const fileSchema = z.string().transform((path, ctx) => {
  try {
    return readFileSync(path);
  } catch (error) {
    ctx.addIssue(`must be the path of a readable PEM file (${(error as NodeJS.ErrnoException).code})`);
    return z.NEVER;
  }
});

const variablesSchema = z.object({
  NEVERLOST_HOST: z
    .string()
    .transform((host) => host.replace(/^\[(.*)\]$/, '$1'))
    .refine((host) => ipaddr.isValid(host) || z.hostname().safeParse(host).success, {
      error: 'must be an IP address or a host name, with no scheme or port',
    })
    .default('127.0.0.1'),
  NEVERLOST_API_PORT: portSchema.default(8080),
  NEVERLOST_GATEWAY_PORT: portSchema.default(7244),
  NEVERLOST_STATUS_PORT: portSchema.optional(),
  NEVERLOST_TEMPORAL_PORT: portSchema.default(7233),
  NEVERLOST_UI_PORT: portSchema.default(8233),
  NEVERLOST_ADMIN_KEY: z
    .string()
    .regex(/^[!-~]+$/, { error: 'must be printable ASCII with no spaces' })
    .optional(),
  NEVERLOST_SECRET: z.string().optional(),
  NEVERLOST_PREVIOUS_SECRET: z.string().optional(),
  // Temporal keeps nothing for less than an hour.
  NEVERLOST_RETENTION: durationSchema({ min: '1h', max: '3650d' }).transform(durationMs).optional(),
  NEVERLOST_WEBHOOK_ALLOW: z
    .string()
    .transform((list) => list.split(/[\s,]+/).filter(Boolean))
    .refine((cidrs) => cidrs.every((cidr) => ipaddr.isValidCIDR(cidr)), {
      error: 'must be CIDRs with commas between them, such as 10.1.0.0/16,127.0.0.1/32',
    })
    .default([]),
  NEVERLOST_UNCLAIMED_AFTER: thresholdSchema.prefault('5m'),
  NEVERLOST_OVERDUE_AFTER: thresholdSchema.prefault('1m'),
  NEVERLOST_TLS_CERT: fileSchema.optional(),
  NEVERLOST_TLS_KEY: fileSchema.optional(),
  NEVERLOST_GATEWAY_REPLICAS: wholeNumber(1000).default(1),
  NEVERLOST_LOG_LEVEL: z
    .string()
    .toLowerCase()
    .pipe(z.enum(LOG_LEVELS, { error: `must be one of ${LOG_LEVELS.join(', ')}` }))
    .default('info'),
  TEMPORAL_ADDRESS: z
    .string()
    .regex(/^([\w.-]+|\[[\da-f:.]+\])(:\d{1,5})?$/i, { error: 'must be host:port, with no scheme' })
    .optional(),
});
type Variables = z.infer<typeof variablesSchema>;

export interface Settings {
  dataDir: string;
  host: string;
  apiPort: number;
  gatewayPort: number;
  statusPort?: number;
  temporalPort: number;
  uiPort: number;
  adminKey?: string;
  secret?: string;
  previousSecret?: string;
  retentionMs?: number;
  webhookAllow: string[];
  unclaimedAfterMs: number;
  overdueAfterMs: number;
  tls?: { cert: Buffer; key: Buffer };
  gatewayReplicas: number;
  logLevel: Variables['NEVERLOST_LOG_LEVEL'];
  temporalAddress?: string;
}

/** Reports every bad variable at once. A blank one counts as unset, as Compose and Kubernetes leave them. */
export function readSettings(env: NodeJS.ProcessEnv): Settings {
  const given = Object.fromEntries(
    Object.entries(env).map(([name, value]) => [name, value?.trim() || undefined]),
  );
  const { data: variables, error } = variablesSchema.safeParse(given);
  if (error) throw new StartError(error.issues.map((issue) => describeIssue(issue, given)).join('\n'));
  checkSecretsSuitHost(variables);

  return {
    dataDir: dataDirOf(env),
    host: variables.NEVERLOST_HOST,
    apiPort: variables.NEVERLOST_API_PORT,
    gatewayPort: variables.NEVERLOST_GATEWAY_PORT,
    statusPort: variables.NEVERLOST_STATUS_PORT,
    temporalPort: variables.NEVERLOST_TEMPORAL_PORT,
    uiPort: variables.NEVERLOST_UI_PORT,
    adminKey: variables.NEVERLOST_ADMIN_KEY,
    secret: variables.NEVERLOST_SECRET,
    previousSecret: variables.NEVERLOST_PREVIOUS_SECRET,
    retentionMs: variables.NEVERLOST_RETENTION,
    webhookAllow: variables.NEVERLOST_WEBHOOK_ALLOW,
    unclaimedAfterMs: variables.NEVERLOST_UNCLAIMED_AFTER,
    overdueAfterMs: variables.NEVERLOST_OVERDUE_AFTER,
    tls: tlsOf(variables),
    gatewayReplicas: variables.NEVERLOST_GATEWAY_REPLICAS,
    logLevel: variables.NEVERLOST_LOG_LEVEL,
    temporalAddress: variables.TEMPORAL_ADDRESS,
  };
}

function describeIssue({ path, message }: z.core.$ZodIssue, env: NodeJS.ProcessEnv): string {
  const name = String(path[0]);
  // NEVERLOST_TLS_KEY may hold the key itself, given in place of its path.
  const isSecret = [...SECRET_VARIABLES, 'NEVERLOST_TLS_KEY'].includes(name);
  return `${name}${isSecret ? '' : `=${JSON.stringify(env[name])}`}: ${message}`;
}

function checkSecretsSuitHost(variables: Variables): void {
  const host = variables.NEVERLOST_HOST;
  if (host === 'localhost' || (ipaddr.isValid(host) && ipaddr.process(host).range() === 'loopback')) return;
  const weak = SECRET_VARIABLES.find(
    (name) => (variables[name]?.length ?? Infinity) < MIN_EXPOSED_SECRET_LENGTH,
  );
  if (weak) {
    throw new StartError(
      `${weak}: must be ${MIN_EXPOSED_SECRET_LENGTH} characters or more when NEVERLOST_HOST is not loopback. ` +
        'Make one with: openssl rand -hex 32',
    );
  }
}

function tlsOf({ NEVERLOST_TLS_CERT: cert, NEVERLOST_TLS_KEY: key }: Variables): Settings['tls'] {
  if (!cert && !key) return undefined;
  if (!cert || !key) throw new StartError('NEVERLOST_TLS_CERT and NEVERLOST_TLS_KEY: set both or neither.');
  try {
    createSecureContext({ cert, key });
  } catch (error) {
    throw new StartError(
      `NEVERLOST_TLS_CERT and NEVERLOST_TLS_KEY: must be a PEM certificate and its key (${(error as Error).message})`,
    );
  }
  return { cert, key };
}
