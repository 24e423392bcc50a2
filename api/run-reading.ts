import type { Client } from '@temporalio/client';
import type { z } from 'zod';
import type { Page } from '../domain/api/page';
import type { runQuerySchema } from '../domain/api/run';
import { isRunIdOf } from '../domain/ids';
import { type RunDescription, runOf } from '../domain/run/description';
import { isEnded, type Run, type RunState } from '../domain/run/run';
import { describeRun, descriptionOf } from '../temporal-config/describe-run';
import { type ExecutionInfo } from '../temporal-config/describe-workflow';
import { readRunHistory } from '../temporal-config/run-history';
import {
  allOf,
  anyOf,
  aside,
  inList,
  IS_RUNNING,
  where,
  whereIn,
  whereInstant,
} from '../temporal-config/visibility';
import { listPage } from './listing';
import type { Context, TenantContext } from './route';

type RunQuery = z.output<typeof runQuerySchema>;

/** Undefined for what is not a run, is another tenant's, or was withdrawn and so is not history. */
export async function findRun(
  { client, tenant }: TenantContext,
  id: string,
): Promise<RunDescription | undefined> {
  const run = isRunIdOf(tenant.id, id) ? await describeRun(client, id) : undefined;
  return run?.header.tenantId === tenant.id && !run.progress.withdrawn ? run : undefined;
}

/** The run with its payload and its result. */
export async function completeRun(client: Client, description: RunDescription): Promise<Run> {
  const run = runOf(description, Date.now());
  const { input, result } = await readRunHistory(client, run.id);
  return { ...run, payload: input.template.payload, result: run.state === 'SUCCEEDED' ? result : undefined };
}

/** Visibility knows how a run ended, but of an open one only whether it is due. */
function mayBeIn(state: RunState, now: number): string {
  if (state === 'CANCELED') {
    const terminated = allOf([where('state', '=', 'OPEN'), "ExecutionStatus != 'Running'"]);
    return anyOf([where('state', '=', state), terminated]);
  }
  if (isEnded(state)) return where('state', '=', state);
  return allOf([IS_RUNNING, whereInstant('dueAt', state === 'SCHEDULED' ? '>=' : '<', now + 1)]);
}

/** The one state in visibility that all of `states` have, if there is one. A terminated run stays `OPEN`. */
function indexedStateOf(states: RunState[] = []): string | undefined {
  const [only, other] = new Set(states.map((state) => (isEnded(state) ? state : 'OPEN')));
  return other || only === 'CANCELED' ? undefined : only;
}

function conditionsOf(tenantId: string | undefined, query: RunQuery, now: number): string[] {
  const { scheduleId, jobId, queue, trigger, state, from, to } = query;
  // The narrowest comes first.
  const [lead, ...others] = [
    jobId && where('jobId', '=', jobId),
    scheduleId && where('scheduleId', '=', scheduleId),
    inList('run', tenantId, indexedStateOf(state)),
    // The rows that a replaced job leaves behind.
    "ExecutionStatus != 'ContinuedAsNew'",
    state ? anyOf([...new Set(state.map((each) => mayBeIn(each, now)))]) : where('state', '!=', 'WITHDRAWN'),
    queue && where('queue', '=', queue),
    trigger && whereIn('trigger', trigger),
  ].filter((condition) => condition !== undefined);
  return [
    lead,
    ...others.map(aside),
    from && whereInstant('scheduledAt', '>=', Date.parse(from)),
    to && whereInstant('scheduledAt', '<', Date.parse(to)),
  ].filter((condition) => condition !== undefined);
}

/** One tenant's runs, or with no tenant, everyone's. Open rows are described, so a list and a read agree. */
export function listRuns(
  context: Context,
  tenantId: string | undefined,
  query: RunQuery,
  extraOf: (run: RunDescription) => object = () => ({}),
): Promise<Page<Run>> {
  const { limit, cursor, ...filters } = query;
  async function read(row: ExecutionInfo): Promise<Run | undefined> {
    const listed = descriptionOf(row);
    const found =
      listed && listed.closedAt === undefined ? await describeRun(context.client, listed.id) : listed;
    if (!found || found.progress.withdrawn) return undefined;
    const run = { ...runOf(found, Date.now()), ...extraOf(found) };
    return !filters.state || filters.state.includes(run.state) ? run : undefined;
  }
  return listPage(context, {
    ...{ scope: ['runs', tenantId, filters], limit, cursor },
    conditions: conditionsOf(tenantId, query, Date.now()),
    read: (rows) => context.fanOut(rows, read),
  });
}
