import type { Client } from '@temporalio/client';
import { listKey } from '../domain/ids';
import { EARLIEST_INDEXED_AT, LATEST_INDEXED_AT } from '../domain/instant';
import type { ExecutionInfo } from './describe-workflow';
import { ATTRIBUTES, type WORKFLOW_TYPES } from './names';

type Field = keyof typeof ATTRIBUTES | 'WorkflowId' | 'WorkflowType' | 'StartTime' | 'CloseTime';

export const IS_RUNNING = "ExecutionStatus = 'Running'";

/**
 * Whether text can stand in a query as it is. Quotes and backslashes have no escape that is right on
 * every store: the server passes them on into SQLite's full-text syntax unescaped. On PostgreSQL it
 * takes a question mark for a parameter, even inside quotes.
 */
export function isPlain(text: string): boolean {
  return /^[\p{L}\p{M}\p{N} _.,:;/=@+~#!()-]+$/u.test(text);
}

function literal(text: string): string {
  if (!isPlain(text)) throw new RangeError('Text that is not plain cannot enter a visibility query');
  return `'${text}'`;
}

function nameOf(field: Field): string {
  return field in ATTRIBUTES ? ATTRIBUTES[field as keyof typeof ATTRIBUTES].name : field;
}

export function where(field: Field, operator: '=' | '!=' | 'STARTS_WITH', text: string): string {
  return `${nameOf(field)} ${operator} ${literal(text)}`;
}

export function whereIn(field: Field, texts: readonly string[], operator: 'IN' | 'NOT IN' = 'IN'): string {
  return `${nameOf(field)} ${operator} (${texts.map(literal).join(', ')})`;
}

/** No other operator is right on SQLite, which compares text: there a stored `.500` is later than the `.5` that it is asked for. */
export function whereInstant(field: Field, operator: '<' | '>=', at: number): string {
  const held = Math.min(Math.max(at, EARLIEST_INDEXED_AT), LATEST_INDEXED_AT);
  return `${nameOf(field)} ${operator} '${new Date(held).toISOString()}'`;
}

export function allOf(conditions: string[]): string {
  return `(${conditions.join(' AND ')})`;
}

export function anyOf(conditions: string[]): string {
  return `(${conditions.join(' OR ')})`;
}

/**
 * The same condition, in a form that SQLite takes no index for. It has no statistics, so of several it would
 * take any, such as that of every tenant's open workflows. It sees through two copies, but not
 * three. PostgreSQL sees through any number.
 */
export function aside(condition: string): string {
  return anyOf([condition, condition, condition]);
}

/** What the API lists of one type: a tenant's, or everyone's. With a `state`, only a tenant's are narrowed to it. */
export function inList(
  type: 'schedule' | 'run' | 'alert',
  tenantId: string | undefined,
  state?: string,
): string {
  if (tenantId === undefined) return ofType(type);
  return where(state ? 'listState' : 'list', '=', listKey(tenantId, state ?? type));
}

export function ofType(type: keyof typeof WORKFLOW_TYPES): string {
  return where('WorkflowType', '=', type);
}

/** Page tokens are in base64url. */
export async function listExecutions(
  client: Client,
  conditions: string[],
  pageSize: number,
  pageToken = '',
): Promise<{ rows: ExecutionInfo[]; nextPageToken?: string }> {
  const { executions, nextPageToken } = await client.workflowService.listWorkflowExecutions({
    namespace: client.options.namespace,
    query: conditions.join(' AND '),
    pageSize,
    nextPageToken: Buffer.from(pageToken, 'base64url'),
  });
  return { rows: executions, nextPageToken: Buffer.from(nextPageToken).toString('base64url') || undefined };
}

export async function countExecutions(client: Client, conditions: string[]): Promise<number> {
  return (await client.workflow.count(conditions.join(' AND '))).count;
}
