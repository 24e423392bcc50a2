import type { Client } from '@temporalio/client';
import { pageSchema } from '../domain/api/page';
import { type Queue, queueQuerySchema, queueSchema } from '../domain/api/queue';
import { toInstant } from '../domain/instant';
import { describeTenantQueue } from '../temporal-config/describe-queue';
import { attributeOf } from '../temporal-config/describe-workflow';
import { WORKFLOW_TYPES } from '../temporal-config/names';
import { epochMs } from '../temporal-config/timestamp';
import { IS_RUNNING, listExecutions, where, whereIn } from '../temporal-config/visibility';
import { route } from './route';

const MAX_QUEUES = 100;
const MAX_SEARCHES = 20;
const ROWS_PER_SEARCH = 50;
/** A poll lasts a minute at most, but Temporal remembers a worker for five. */
const WORKER_SEEN_WITHIN_MS = 90_000;

/** Visibility cannot group by queue, so each search asks for the workflows on queues not found so far. */
async function queuesInUse(client: Client, tenantId: string, named: string[]): Promise<string[]> {
  const names = new Set(['default', ...named]);
  for (let search = 0; search < MAX_SEARCHES && names.size < MAX_QUEUES; search += 1) {
    const conditions = [
      whereIn('WorkflowType', [WORKFLOW_TYPES.schedule, WORKFLOW_TYPES.run]),
      where('tenant', '=', tenantId),
      IS_RUNNING,
      where('state', '!=', 'DELETED'),
      whereIn('queue', [...names], 'NOT IN'),
    ];
    const { rows, nextPageToken } = await listExecutions(client, conditions, ROWS_PER_SEARCH);
    for (const row of rows) names.add(attributeOf(row, 'queue') ?? 'default');
    if (!nextPageToken) break;
  }
  return [...names].slice(0, MAX_QUEUES).sort();
}

async function describeQueue(client: Client, tenantId: string, name: string): Promise<Queue> {
  const { pollers, stats } = await describeTenantQueue(client, tenantId, name);
  return {
    name,
    workers: pollers
      .filter(({ lastAccessTime }) => Date.now() - epochMs(lastAccessTime) < WORKER_SEEN_WITHIN_MS)
      .map((poller) => ({
        identity: poller.identity ?? '',
        lastSeenAt: toInstant(epochMs(poller.lastAccessTime)),
      })),
    backlog: Number(stats?.approximateBacklogCount ?? 0),
    backlogAgeMs: epochMs(stats?.approximateBacklogAge),
  };
}

export const queueRoutes = [
  route({
    method: 'get',
    path: '/v1/queues',
    auth: 'tenant',
    name: 'listQueues',
    summary: 'List the queues in use, with their workers and backlog, all on one page',
    query: queueQuerySchema,
    responses: { 200: pageSchema(queueSchema) },
    async handle({ client, tenant, query, fanOut }) {
      const names = await queuesInUse(client, tenant.id, query.name ?? []);
      const items = await fanOut(names, (name) => describeQueue(client, tenant.id, name));
      return { body: { items, nextCursor: null } };
    },
  }),
];
