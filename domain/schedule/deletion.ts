import { oweSpreadFires } from './misfire';
import { cancelOpen, type Plan, wakeBy } from './plan';
import { record } from './starts';
import type { OpenRun, ScheduleState } from './state';

/** Each run costs a look and a signal, and a delete is answered after the first batch. */
const RUNS_AT_ONCE = 50;

/** The runs that a delete looks at next, to cancel those that have not started. */
export function nextToClear({ open }: ScheduleState, isDeletingNow: boolean): OpenRun[] {
  return open.filter(({ deleting }) => isDeletingNow || deleting).slice(0, RUNS_AT_ONCE);
}

export function clearDeleted(plan: Plan): void {
  const { state, sightings } = plan;
  if (!state.open.some(({ deleting }) => deleting)) return;
  const seen = state.open.filter(({ id, deleting }) => deleting && sightings[id]);
  state.open = state.open.map((run) => (seen.includes(run) ? { ...run, deleting: undefined } : run));
  const waiting = seen.filter(({ id }) => !sightings[id]?.started);
  cancelOpen(plan, waiting, 'schedule_deleted');
  if (state.open.some(({ deleting }) => deleting)) wakeBy(plan, plan.now);
}

export function remove(plan: Plan): void {
  const { state } = plan;
  oweSpreadFires(plan);
  for (const owed of state.owed) record(plan, owed, { state: 'CANCELED', reason: 'schedule_deleted' });
  // A run that this same decision starts was due before the delete, and has no worker yet.
  const isNew = ({ id }: OpenRun): boolean => plan.starts.some((start) => start.id === id);
  cancelOpen(plan, state.open.filter(isNew), 'schedule_deleted');
  state.open = state.open.map((run) => (run.canceling ? run : { ...run, deleting: true }));
  Object.assign(state, { deleted: true, owed: [], backfills: [], pause: null });
  clearDeleted(plan);
}
