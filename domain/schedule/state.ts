import type { Timing } from '../calendar/timing';
import type { EndedState, Trigger } from '../run/run';
import type { Definition } from '../schedule-definition';

/** A definition, with the instant from which its interval's grid is counted. */
export interface Version {
  definition: Definition;
  originAt: number;
}

/** Consecutive fires of one version. Never a list: a range of a million is as small as a range of one. */
export interface Fires {
  version: number;
  firstAt: number;
  lastAt: number;
  count: number;
}

/**
 * - `live`: it ran, or will, by the overlap policy alone.
 * - `catchUp`: a late fire under `RUN_ALL`, or a fire of a backfill. Live fires wait for it.
 * - `waited`: a live fire that had to wait for one of those.
 */
export type Lane = 'live' | 'catchUp' | 'waited';

/** Fires that have been judged, and are to run when they may. */
export interface Owed extends Fires {
  lane: Lane;
  /** They become one run. */
  merged?: boolean;
  /** Under `REPLACE` it waits for this cancelled run, and gives way to a newer fire. */
  replaces?: string;
}

export interface OpenRun {
  id: string;
  trigger: Trigger;
  lane: Lane;
  scheduledAt: number;
  openedAt: number;
  /** A requested run that waits for those before it. */
  held?: boolean;
  canceling?: boolean;
  /** Left open by an incarnation that was deleted. */
  inherited?: boolean;
  /** Its schedule was deleted, and has yet to look whether it has started. */
  deleting?: boolean;
  /** It is not a child of the current workflow run, so its end is learnt by its signal or by a look. */
  carried?: boolean;
}

/** The next run, started ahead of its fire. The cursor passes that fire only once it is known to go ahead. */
export interface Staged extends OpenRun {
  dueAt: number;
  expiresAt?: number;
  withdrawing?: 'ahead' | 'expired';
}

/** A span, `afterAt` excluded, in which one timing was in force. */
export interface Period {
  timing: Timing;
  originAt: number;
  afterAt: number;
  throughAt: number;
  /** Of a completion-anchored interval, the first fire. Each later one follows from the end of a run. */
  firstAt?: number;
}

export interface Backfill {
  id: string;
  fromAt: number;
  toAt: number;
  createdAt: number;
  count: number;
  succeeded: number;
  /** Ended in any other way. */
  failed: number;
  /** Fires not yet started. */
  left?: Fires;
  openRunId?: string;
  canceled?: boolean;
}

export interface RunSummary {
  id: string;
  state: EndedState;
  scheduledAt: number;
  endedAt: number;
}

/** All that a schedule remembers. Plain JSON; instants are epoch milliseconds; `null` is "none". */
export interface ScheduleState {
  format: 1;
  tenantId: string;
  scheduleId: string;
  /** Before the first save, and after a delete. */
  deleted: boolean;
  /** Also names the incarnation: a deleted id that is used again gets a later one. */
  createdAt: number;
  updatedAt: number;
  /** Counts saves, pauses and resumes. */
  revision: number;
  /** The current version, and older ones that owed fires and backfills still need. */
  versions: Record<number, Version>;
  version: number;
  digest: string;
  /** `periods` holds the fires of timings that were replaced during the pause, for a resume that catches up. */
  pause: { at: number; note?: string; periods: Period[] } | null;

  /** Every fire up to here has been judged. It never moves back, and stands still during a pause. */
  cursorAt: number;
  /** The one fire ahead of a completion-anchored interval. None while its run is open. */
  anchoredAt: number | null;
  /** A fire ahead whose staged run the tenant cancelled. It has its record. */
  canceledAt: number | null;
  /** Scheduled runs dispatched or owed, for `maxRuns`. */
  admitted: number;
  sequence: number;

  staged: Staged | null;
  open: OpenRun[];
  owed: Owed[];
  backfills: Backfill[];
  /** When carried runs are next looked at: one that is terminated sends no signal. */
  checkAt: number;

  /** Past periods in which the schedule was active and had fires, oldest first. */
  timeline: Period[];
  /** The timeline is complete from here on. */
  timelineFromAt: number;
  /** Where the current timing's period began. */
  periodAfterAt: number;
  periodFirstAt: number | null;

  /** The runs that ended last, newest first. */
  recent: RunSummary[];
  lastDurationMs: number;
  /** The sequence number at the last success and at the last dispatch. Each begins an episode for alerts. */
  succeededSequence: number;
  dispatchedSequence: number;
  /** The watchdog's deadline: by now the schedule must have dealt with its next fire. */
  overdueAt: number | null;
}
