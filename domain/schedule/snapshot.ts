import { jsonBytes } from '../payload';
import type { Definition } from '../schedule-definition';
import { current, isAnchored, isFiring, nextFireAt } from './fires';
import type { RunSummary, ScheduleState } from './state';
import { hasScheduledRun } from './timeline';

export const SCHEDULE_STATUSES = ['ACTIVE', 'PAUSED', 'ENDED'] as const;
export type ScheduleStatus = (typeof SCHEDULE_STATUSES)[number];

/** A larger payload stays out of the memo, which every list reads, and is read from the workflow by query. */
const MAX_MEMO_PAYLOAD_BYTES = 1024;

/** The `schedule` memo: what only a command changes. */
export interface ScheduleHeader {
  tenantId: string;
  scheduleId: string;
  definition: Definition;
  payloadOmitted: boolean;
  digest: string;
  etag: string;
  originAt: number;
  createdAt: number;
  updatedAt: number;
  pause?: { at: number; note?: string };
}

/** The `progress` memo: what runs change. */
export interface ScheduleProgress {
  status: ScheduleStatus;
  /** The first fire that had not been judged. By the time it is read, it may be past. */
  nextFireAt?: number;
  recent: RunSummary[];
  owed: number;
}

function etagOf({ createdAt, revision }: ScheduleState): string {
  return `"${createdAt.toString(36)}-${revision}"`;
}

export function headerOf(state: ScheduleState): ScheduleHeader {
  const { tenantId, scheduleId, digest, createdAt, updatedAt, pause } = state;
  const { definition, originAt } = current(state);
  const payloadOmitted = jsonBytes(definition.payload) > MAX_MEMO_PAYLOAD_BYTES;
  return {
    ...{ tenantId, scheduleId, digest, createdAt, updatedAt, originAt, payloadOmitted },
    definition: payloadOmitted ? { ...definition, payload: undefined } : definition,
    etag: etagOf(state),
    pause: pause ? { at: pause.at, note: pause.note } : undefined,
  };
}

export function progressOf(state: ScheduleState): ScheduleProgress {
  const next = nextFireAt(state);
  const owed = state.owed.reduce((sum, { count }) => sum + count, 0);
  // A completion-anchored interval has no next fire while its run is open, or until a cancelled fire has passed.
  const awaitsItsRun =
    isAnchored(state) && isFiring(state) && (hasScheduledRun(state) || state.anchoredAt !== null);
  const status = state.pause ? 'PAUSED' : next !== undefined || awaitsItsRun ? 'ACTIVE' : 'ENDED';
  return { status, nextFireAt: next, recent: state.recent, owed };
}
