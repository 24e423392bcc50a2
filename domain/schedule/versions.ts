import { jsonBytes } from '../payload';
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

export function refuseAnotherVersion(state: ScheduleState): Refusal | undefined {
  const count = Object.keys(state.versions).length;
  const isFull = count >= MAX_VERSIONS || (count > 1 && jsonBytes(state.versions) > MAX_VERSION_BYTES);
  return isFull ? { refused: 'too_many_versions', limit: count } : undefined;
}

export function hasRoomForPausedPeriod({ pause }: ScheduleState): boolean {
  return (pause?.periods.length ?? 0) < MAX_PAUSED_PERIODS;
}
