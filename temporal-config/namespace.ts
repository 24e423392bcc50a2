import { setTimeout as sleep } from 'node:timers/promises';
import { status } from '@grpc/grpc-js';
import type { Client, Connection } from '@temporalio/client';
import { msToTs, tsToMs } from '@temporalio/common';
import { temporal } from '@temporalio/proto';
import { DAY_MS, HOUR_MS } from '../domain/duration';
import { grpcCodeOf } from './connection';
import { NAMESPACE_REFRESH_MS } from './dynamic-config';
import type { Log } from './log';
import { ATTRIBUTES } from './names';
import { StartError } from './start-error';

const DEFAULT_RETENTION_MS = 30 * DAY_MS;
const SET_UP_TIMEOUT_MS = 90_000;

/** What a call meets while a new namespace or attribute spreads, or while another replica sets up. */
const PASSING_CODES = [
  status.NOT_FOUND,
  status.ALREADY_EXISTS,
  status.INVALID_ARGUMENT,
  status.UNAVAILABLE,
  status.RESOURCE_EXHAUSTED,
];

/**
 * Makes the client's namespace ready for use. Safe to repeat, and to run on many replicas at once.
 * With no `retentionMs`, a retention above the default is left alone: lowering it destroys history.
 */
export async function setUpNamespace(
  client: Client,
  options: { retentionMs?: number; log: Log },
): Promise<void> {
  try {
    await client.withDeadline(Date.now() + SET_UP_TIMEOUT_MS, async () => {
      await ensureNamespace(client, options.retentionMs, options.log);
      if (!(await attributesAreUsable(client))) await addAttributes(client);
    });
  } catch (error) {
    if (grpcCodeOf(error) === undefined) throw error;
    const attributes = Object.values(ATTRIBUTES).map(({ name, type }) => `${name} (${type})`);
    throw new StartError(
      `Cannot set up the Temporal namespace "${client.options.namespace}": ${(error as Error).message}\n` +
        `Run \`neverlost setup\` with an operator's rights, or create it with these search attributes: ${attributes.join(', ')}.`,
    );
  }
}

/** How long the cluster keeps a run that has ended. */
export async function retentionMsOf(client: Client): Promise<number> {
  const { config } = await client.workflowService.describeNamespace({ namespace: client.options.namespace });
  return tsToMs(config?.workflowExecutionRetentionTtl);
}

async function ensureNamespace(client: Client, retentionMs: number | undefined, log: Log): Promise<void> {
  const { namespace } = client.options;
  const service = client.workflowService;
  const existing = await service.describeNamespace({ namespace }).catch(ignore(status.NOT_FOUND));
  if (!existing) {
    await service
      .registerNamespace({
        namespace,
        workflowExecutionRetentionPeriod: msToTs(retentionMs ?? DEFAULT_RETENTION_MS),
      })
      .catch(ignore(status.ALREADY_EXISTS));
    return;
  }

  const currentMs = tsToMs(existing.config?.workflowExecutionRetentionTtl);
  const wantedMs = wantedRetentionMs(currentMs, retentionMs);
  if (wantedMs === currentMs) return;
  const updated = await service
    .updateNamespace({ namespace, config: { workflowExecutionRetentionTtl: msToTs(wantedMs) } })
    .catch(ignore(status.PERMISSION_DENIED, status.UNIMPLEMENTED));
  if (!updated)
    log.warn({ namespace, currentMs, wantedMs }, "Not allowed to change the namespace's retention");
}

function wantedRetentionMs(currentMs: number, retentionMs: number | undefined): number {
  return retentionMs ?? Math.max(currentMs, DEFAULT_RETENTION_MS);
}

function spanOf(ms: number): string {
  return ms % DAY_MS === 0 ? `${ms / DAY_MS}d` : `${ms / HOUR_MS}h`;
}

/** The namespace's retention, against what `setUpNamespace` would make it. */
export async function describeRetention(
  client: Client,
  retentionMs: number | undefined,
): Promise<{ isAsWanted: boolean; summary: string }> {
  const currentMs = await retentionMsOf(client);
  const wantedMs = wantedRetentionMs(currentMs, retentionMs);
  const contrast = currentMs === wantedMs ? '' : `, but NEVERLOST_RETENTION asks for ${spanOf(wantedMs)}`;
  return { isAsWanted: !contrast, summary: `Ended runs are kept for ${spanOf(currentMs)}${contrast}.` };
}

/** Asks by a query, which needs no operator's rights: a managed cluster grants none. */
export async function attributesAreUsable(client: Client): Promise<boolean> {
  const literals = { KEYWORD: `'x'`, KEYWORD_LIST: `'x'`, BOOL: 'true', DATETIME: `'2000-01-01T00:00:00Z'` };
  const conditions = Object.values(ATTRIBUTES).map(({ name, type }) => `${name} = ${literals[type]}`);
  const answer = await client.workflowService
    .countWorkflowExecutions({ namespace: client.options.namespace, query: conditions.join(' AND ') })
    .catch(ignore(...PASSING_CODES));
  return answer !== undefined;
}

/** Ends when they are usable, or at the deadline of the calls. */
async function addAttributes(client: Client): Promise<void> {
  const { namespace } = client.options;
  const { operatorService } = client.connection as Connection;
  const { IndexedValueType } = temporal.api.enums.v1;
  const searchAttributes = Object.fromEntries(
    Object.values(ATTRIBUTES).map(({ name, type }) => [name, IndexedValueType[`INDEXED_VALUE_TYPE_${type}`]]),
  );
  do {
    // The server skips the attributes that it has. It refuses for good when it has no room for the rest.
    await operatorService
      .addSearchAttributes({ namespace, searchAttributes })
      .catch(ignore(...PASSING_CODES.filter((code) => code !== status.INVALID_ARGUMENT)));
    // Each of the server's services learns of them by itself, and the query asks only one.
    await sleep(NAMESPACE_REFRESH_MS * 1.2);
  } while (!(await attributesAreUsable(client)));
}

function ignore(...codes: status[]): (error: unknown) => undefined {
  return (error) => {
    if (codes.some((code) => code === grpcCodeOf(error))) return undefined;
    throw error;
  };
}
