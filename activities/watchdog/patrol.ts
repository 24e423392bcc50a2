import type { Client } from '@temporalio/client';
import pLimit from 'p-limit';
import { withinDeadline } from '../../temporal-config/deadline';
import type { ExecutionInfo } from '../../temporal-config/describe-workflow';
import type { Log } from '../../temporal-config/log';
import { listExecutions } from '../../temporal-config/visibility';
import type { TenantDirectory } from '../../tenants/directory';
import type { AlertRaiser } from '../alert-raiser';

const MAX_PAUSE_MS = 15_000;
const CALL_TIMEOUT_MS = 10_000;
const LOOKS_AT_ONCE = 4;

/** A walk stands still while it has this many, so the watchdog's state is bounded and no candidate is passed over. */
export const MAX_SUSPECTS = 400;

export interface Thresholds {
  unclaimedAfterMs: number;
  overdueAfterMs: number;
}

/** What every part of a sweep works with. */
export interface Patrol extends Thresholds {
  client: Client;
  tenants: TenantDirectory;
  alerts: AlertRaiser;
  log: Log;
}

export function sweepPauseMs({ unclaimedAfterMs, overdueAfterMs }: Thresholds): number {
  return Math.ceil(Math.min(MAX_PAUSE_MS, unclaimedAfterMs / 4, overdueAfterMs / 4));
}

export interface Page {
  rows: ExecutionInfo[];
  /** Undefined at the end of the list, so that the next sweep begins it again. */
  pageToken?: string;
}

/** One step of a walk. A token marks a place in the list's order, so the conditions may change between steps. */
export async function nextPage(
  { client }: Patrol,
  conditions: string[],
  pageSize: number,
  pageToken?: string,
): Promise<Page> {
  const { rows, nextPageToken } = await withinDeadline(client, CALL_TIMEOUT_MS, () =>
    listExecutions(client, conditions, pageSize, pageToken),
  );
  return { rows, pageToken: nextPageToken };
}

export function workflowIdOf(row: ExecutionInfo): string {
  return row.execution?.workflowId ?? '';
}

/** Returns what the looks found. One that fails is logged and holds up no other: the next walk repeats it. */
export async function lookAtEach<Item, Found>(
  { client, log }: Patrol,
  items: Item[],
  look: (item: Item) => Promise<Found | undefined>,
): Promise<Found[]> {
  const limit = pLimit(LOOKS_AT_ONCE);
  const looks = await Promise.allSettled(
    items.map((item) => limit(() => withinDeadline(client, CALL_TIMEOUT_MS, () => look(item)))),
  );
  const failures = looks.filter((result) => result.status === 'rejected');
  if (failures[0]) log.warn({ err: failures[0].reason, count: failures.length }, 'A watchdog check failed');
  return looks.flatMap((result) =>
    result.status === 'fulfilled' && result.value !== undefined ? [result.value] : [],
  );
}
