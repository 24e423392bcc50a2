import type { RunEnd, RunInput } from '../run/input';
import type { Reason } from '../run/run';
import type { Command, Reply } from './command';
import type { OpenRun, ScheduleState } from './state';

export interface EndedRun extends RunEnd {
  id: string;
}

/** What a look at an open run, from outside it, showed. */
export interface Sighting {
  ended?: RunEnd;
  /** A worker has, or has had, an attempt. */
  started?: boolean;
  /** It is past the point where it could be withdrawn, even if no worker has it. */
  committed?: boolean;
  /** Its workflow has news to act on, or waits for a cancel to take effect before any worker had it. */
  unsettled?: boolean;
}

/** What has happened since the last decision. */
export interface News {
  now: number;
  ended: EndedRun[];
  /** Open runs whose end the workflow will not be told of, unless they are asked to signal it. */
  unwatched?: string[];
  /** Look at every open run, whether or not the decision turns on it. */
  checkAll?: boolean;
  command?: Command;
  /** More commands wait behind this one. */
  crowded?: boolean;
}

export type RunMessage =
  /** Obeyed only before `beforeAt`, and only by a run that no worker has taken. */
  | { type: 'withdraw'; beforeAt?: number }
  /** To a staged run: its fire was seen in time, so it no longer expires. To a held run: its turn has come. */
  | { type: 'go' }
  | { type: 'cancel'; reason: Reason }
  | { type: 'reportEnd' };

export interface Decision {
  state: ScheduleState;
  starts: Array<{ id: string; input: RunInput }>;
  messages: Array<{ runId: string; message: RunMessage }>;
  /** Missing while the command has to wait: ask again at the next decision. */
  reply?: Reply;
  /** When to decide again, unless there is news first. */
  wakeAt?: number;
}

/**
 * A decision in the making. `state` is a shallow copy: rules assign its fields and never change what
 * is nested in them, so the caller's state stays whole and an untouched field keeps its identity.
 */
export interface Plan extends Decision {
  now: number;
  sightings: Record<string, Sighting | undefined>;
}

export const MAX_OPEN_RUNS = 500;
/** How soon to look again at a run that is about to settle something. */
export const LOOK_AGAIN_MS = 250;
export const MAX_LOOK_AGAIN_MS = 10_000;

export function wakeBy(plan: Plan, at: number): void {
  plan.wakeAt = Math.min(plan.wakeAt ?? Infinity, at);
}

/**
 * Waits for a run that has held up a decision since `sinceAt`. Its end is news, so only a run that goes on
 * needs the look. Looks grow rarer, or on a busy platform they would crowd out the task that they wait for.
 */
export function lookAgain(plan: Plan, sinceAt: number): void {
  const waitMs = Math.floor((plan.now - sinceAt) / 2);
  wakeBy(plan, plan.now + Math.min(Math.max(waitMs, LOOK_AGAIN_MS), MAX_LOOK_AGAIN_MS));
}

export function send(plan: Plan, runId: string, message: RunMessage): void {
  plan.messages.push({ runId, message });
}

export function amendOpen(plan: Plan, id: string, change: Partial<OpenRun>): void {
  plan.state.open = plan.state.open.map((run) => (run.id === id ? { ...run, ...change } : run));
}

export function cancelOpen(plan: Plan, runs: OpenRun[], reason: Reason): void {
  for (const { id } of runs.filter((run) => !run.canceling)) {
    send(plan, id, { type: 'cancel', reason });
    amendOpen(plan, id, { canceling: true });
  }
}
