import type { RunIdentity } from '../run/input';
import type { Definition, Overlap } from '../schedule-definition';
import type { Backfill } from './state';

/** Run now, or with `retry`, run a past run again. `token` makes the run's id, so a repeat finds the first. */
export interface RunCommand {
  type: 'run';
  token: string;
  payload?: unknown;
  overlap?: Overlap;
  requestDigest?: string;
  retry?: Pick<RunIdentity, 'scheduledAt' | 'idempotencyKey' | 'covers' | 'retryOf'>;
}

/** `ifMatch` lists entity tags of which the schedule must have one; `*` stands for any. */
export type Change = { ifMatch?: string[] } & (
  | { type: 'put'; definition: Definition; digest: string; paused?: boolean }
  | { type: 'pause'; note?: string }
  | { type: 'resume'; catchUp?: boolean }
  | { type: 'delete' }
);

export type BackfillCommand =
  { type: 'backfill'; id: string; fromAt: number; toAt: number } | { type: 'cancelBackfill'; id: string };

export type Command = Change | RunCommand | BackfillCommand;

export type Refusal =
  | { refused: 'not_found' | 'precondition_failed' }
  | { refused: 'overlap'; blockedBy: string }
  | { refused: 'too_many_open_runs' | 'too_many_backfills' | 'too_many_versions'; limit: number }
  /** A backfill of a completion-anchored interval, or of a range that reaches into the future. */
  | { refused: 'no_calendar' | 'not_past' };

export interface Acceptance {
  refused?: undefined;
  /** A `put` made the schedule. */
  created?: boolean;
  runId?: string;
  backfill?: Backfill;
}

export type Reply = Refusal | Acceptance;
