import type { RunIdentity } from '../run/input';
import type { Reason, Run, RunState } from '../run/run';
import type { Owed } from '../schedule/state';

/** One line of a schedule's account: a run, a record of fires that did not run, or fires that wait their turn. */
export interface Entry extends Pick<RunIdentity, 'scheduledAt' | 'dueAt' | 'covers'> {
  id: string;
  state: RunState | 'WAITING';
  reason?: Reason;
  endedAt?: number;
}

export function firstAtOf({ covers, scheduledAt }: Entry): number {
  return covers?.firstAt ?? scheduledAt;
}

/** A staged run that its tenant cancelled. It stays in the history even if a change then takes its fire away. */
export function isCanceledAhead({ state, endedAt = Infinity, dueAt }: Entry): boolean {
  return state === 'CANCELED' && endedAt < dueAt;
}

export function entryOfOwed({ firstAt, lastAt, count }: Owed): Entry {
  const covers = count > 1 ? { count, firstAt } : undefined;
  return { id: 'owed', state: 'WAITING', scheduledAt: lastAt, dueAt: lastAt, covers };
}

export function entryOfRun({ id, state, reason, scheduledAt, dueAt, covers, endedAt }: Run): Entry {
  return {
    ...{ id, state, reason },
    scheduledAt: Date.parse(scheduledAt),
    dueAt: Date.parse(dueAt),
    covers: covers && { count: covers.count, firstAt: Date.parse(covers.firstAt) },
    endedAt: endedAt === undefined ? undefined : Date.parse(endedAt),
  };
}
