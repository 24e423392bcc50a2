import type { Client } from '@temporalio/client';
import type { z } from 'zod';
import type { Page } from '../domain/api/page';
import { type Schedule, type scheduleQuerySchema } from '../domain/api/schedule';
import { scheduleIdSchema } from '../domain/name';
import { scheduleOf } from '../domain/api/schedule-view';
import { current } from '../domain/schedule/fires';
import { headerOf, progressOf, SCHEDULE_STATUSES } from '../domain/schedule/snapshot';
import { labelsOf, wordsOf } from '../domain/schedule/search-index';
import {
  allOf,
  anyOf,
  aside,
  inList,
  IS_RUNNING,
  isPlain,
  where,
  whereIn,
} from '../temporal-config/visibility';
import type { ScheduleMemo } from '../workflows/messages/schedule';
import { listPage } from './listing';
import type { TenantContext } from './route';
import { scheduleMemoOf, StoredSchedule } from './schedule-store';

/** Asks the workflow only for a payload that is too large for the memo. Undefined if it was deleted meanwhile. */
export async function completeSchedule(client: Client, memo: ScheduleMemo): Promise<Schedule | undefined> {
  const { schedule: header, progress } = memo;
  if (!header.payloadOmitted) return scheduleOf(header, progress, Date.now());
  const state = await new StoredSchedule(client, header.tenantId, header.scheduleId).state();
  if (!state) return undefined;
  return scheduleOf(
    { ...headerOf(state), definition: current(state).definition },
    progressOf(state),
    Date.now(),
  );
}

/** The ways in which a schedule can match a search. */
function matchesOf(search: string): string[] {
  const words = wordsOf(search).map((word) => where('words', '=', word));
  const isName = scheduleIdSchema.safeParse(search).success;
  return [
    ...(isName ? [where('scheduleId', 'STARTS_WITH', search)] : []),
    ...(words.length > 0 ? [allOf(words)] : []),
  ];
}

function hasLabels({ schedule }: ScheduleMemo, wanted: string[]): boolean {
  const labels = labelsOf(schedule.definition);
  return wanted.every((label) => labels.includes(label));
}

export async function listSchedules(
  context: TenantContext,
  { limit, cursor, ...filters }: z.output<typeof scheduleQuerySchema>,
): Promise<Page<Schedule>> {
  const { client, tenant, fanOut } = context;
  const { status = SCHEDULE_STATUSES, label: labels = [] } = filters;
  const search = filters.search?.trim();
  const matches = search ? matchesOf(search) : undefined;
  if (matches?.length === 0) return { items: [], nextCursor: null };

  return listPage(context, {
    ...{ scope: ['schedules', tenant.id, filters], limit, cursor },
    conditions: [
      inList('schedule', tenant.id, status.length === 1 ? status[0] : undefined),
      ...[IS_RUNNING, whereIn('state', status)].map(aside),
      // These only narrow the search. `hasLabels` decides, since a store may ignore letter case.
      ...labels.filter(isPlain).map((label) => where('labels', '=', label)),
      ...(matches ? [anyOf(matches)] : []),
    ],
    read: (rows) =>
      fanOut(rows.map(scheduleMemoOf), async (memo) =>
        memo && hasLabels(memo, labels) ? completeSchedule(client, memo) : undefined,
      ),
  });
}
