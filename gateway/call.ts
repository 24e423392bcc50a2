import type { Client } from '@temporalio/client';
import type { temporal } from '@temporalio/proto';
import type { Tenant } from '../domain/tenant';
import type { Log } from '../temporal-config/log';
import type { Herds } from './herds';
import type { TaskTokens } from './task-token';
import type { TenantLimits } from './tenant-limits';

/** The only namespace that workers know, whichever one the platform uses. */
export const WORKER_NAMESPACE = 'default';

export type Task = temporal.api.workflowservice.v1.IPollActivityTaskQueueResponse;

/** One call from a worker whose key has been checked. */
export interface Call {
  client: Client;
  log: Log;
  tokens: TaskTokens;
  tenant: Tenant;
  limits: TenantLimits;
  herds: Herds;
  /** Checks the key again: a poll can outlast it. */
  reauthenticate(): Promise<Tenant>;
  deadlineAt: number;
  /** Aborts when the worker hangs up or the gateway stops. */
  signal(): AbortSignal;
}

/** At most `maxBytes` of valid UTF-8. Temporal refuses a whole request for one broken character. */
export function clip(text: string | null | undefined, maxBytes: number): string {
  const bytes = Buffer.from((text ?? '').slice(0, maxBytes + 1));
  return bytes.length <= maxBytes ? bytes.toString() : `${bytes.toString('utf8', 0, maxBytes)}…`;
}
