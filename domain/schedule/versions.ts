import { jsonBytes } from '../payload';
import type { Definition } from '../schedule-definition';
import type { Refusal } from './command';
import type { ScheduleState, Version } from './state';

/** The state must fit in one Temporal payload, of 2 MiB, however many edits owed fires have outlived. */
const MAX_VERSIONS = 100;
const MAX_VERSION_BYTES = 768 * 1024;
/** Timings that a schedule has had, and that had fires, during one pause. */
const MAX_PAUSED_PERIODS = 20;

export function addVersion(state: ScheduleState, version: Version): number {
  const number = Math.max(0, ...Object.keys(state.versions).map(Number)) + 1;
  state.versions = { ...state.versions, [number]: version };
  return number;
}

export function dropUnusedVersions(state: ScheduleState): void {
  const kept = Object.entries(state.versions);
  if (kept.length <= 1) return;
  const ranges = [...state.owed, ...state.backfills.map(({ left }) => left)];
  const used = new Set([state.version, ...ranges.map((fires) => fires?.version)]);
  if (used.size - Number(used.has(undefined)) === kept.length) return;
  state.versions = Object.fromEntries(kept.filter(([number]) => used.has(Number(number))));
}

/** A resume that catches up makes a version of each paused period, as large as the definition then in force. */
export function refuseAnotherVersion(state: ScheduleState, definition: Definition): Refusal | undefined {
  const count = Object.keys(state.versions).length;
  const periods = state.pause?.periods ?? [];
  if (count + periods.length <= 1) return undefined;
  const bytes = jsonBytes([state.versions, periods]) + periods.length * jsonBytes(definition);
  const isFull = count >= MAX_VERSIONS || bytes > MAX_VERSION_BYTES;
  return isFull ? { refused: 'too_many_versions', limit: count + periods.length } : undefined;
}

export function refuseAnotherPausedPeriod({ pause }: ScheduleState): Refusal | undefined {
  const isFull = (pause?.periods.length ?? 0) >= MAX_PAUSED_PERIODS;
  return isFull ? { refused: 'too_many_versions', limit: MAX_PAUSED_PERIODS } : undefined;
}
