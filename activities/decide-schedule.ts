import type { Client } from '@temporalio/client';
import pLimit from 'p-limit';
import { holderOf, type RunDescription, stateOf } from '../domain/run/description';
import type { EndedState } from '../domain/run/run';
import { decide, runsToSight } from '../domain/schedule/decide';
import { blankState } from '../domain/schedule/incarnation';
import type { Decision, News, Sighting } from '../domain/schedule/plan';
import { headerOf, progressOf } from '../domain/schedule/snapshot';
import { indexOf, type ScheduleIndex } from '../domain/schedule/search-index';
import type { ScheduleState } from '../domain/schedule/state';
import { withinDeadline } from '../temporal-config/deadline';
import { describeRun } from '../temporal-config/describe-run';
import type { ScheduleInput, ScheduleMemo } from '../workflows/messages/schedule';

const SIGHT_TIMEOUT_MS = 5000;
const SIGHTS_AT_ONCE = 8;

/** A decision as it enters history: only what has changed, so a payload or a timeline is not written again. */
export interface Orders extends Omit<Decision, 'state'> {
  patch: Partial<ScheduleState>;
  memo: Partial<ScheduleMemo>;
  index?: ScheduleIndex;
}

function sightingOf(run: RunDescription | undefined, now: number): Sighting {
  // Its history has been deleted, so it is certainly not open.
  if (!run) return { ended: { state: 'CANCELED', endedAt: now } };
  const { progress, delivery, closedAt } = run;
  const endedAt = progress.endedAt ?? closedAt;
  if (endedAt !== undefined) {
    return {
      ended: { state: progress.withdrawn ? 'WITHDRAWN' : (stateOf(run, now) as EndedState), endedAt },
    };
  }
  const isHeld = holderOf(run) !== undefined;
  return {
    started: isHeld || progress.attempts.length > 0,
    committed: progress.queuedAt !== undefined,
    unsettled: !isHeld && (run.unsettled || delivery?.cancelRequested),
  };
}

function ordersOf(before: ScheduleState | undefined, { state, ...decision }: Decision): Orders {
  const changed = Object.entries(state).filter(
    ([field, value]) => value !== before?.[field as keyof ScheduleState],
  );
  const orders: Orders = { ...decision, patch: Object.fromEntries(changed), memo: {} };
  if (state.deleted) return orders;
  const isNew = !before || before.deleted;
  if (isNew || before.revision !== state.revision) {
    orders.memo.schedule = headerOf(state);
    orders.index = indexOf(state);
  }
  const progress = progressOf(state);
  if (isNew || JSON.stringify(progress) !== JSON.stringify(progressOf(before)))
    orders.memo.progress = progress;
  return orders;
}

/** Runs as a local activity, so that a change to a rule or to the tz data cannot break a replay. */
export function decideScheduleWith(client: Client): (input: ScheduleInput, news: News) => Promise<Orders> {
  return async ({ tenantId, scheduleId, state: before }, news) => {
    const state = before ?? blankState(tenantId, scheduleId);
    const limit = pLimit(SIGHTS_AT_ONCE);
    const sight = async (id: string): Promise<[string, Sighting]> => {
      const run = await withinDeadline(client, SIGHT_TIMEOUT_MS, () => describeRun(client, id));
      return [id, sightingOf(run, news.now)];
    };
    const sightings = await Promise.all(runsToSight(state, news).map((id) => limit(sight, id)));
    return ordersOf(before, decide(state, news, Object.fromEntries(sightings)));
  };
}
