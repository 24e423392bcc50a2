import { type Calendar, calendarOf } from '../calendar/calendar';
import { spreadOffsetMs } from '../calendar/spread';
import type { Fires, ScheduleState, Version } from './state';

export function versionOf(state: ScheduleState, version: number): Version {
  const found = state.versions[version];
  if (!found) throw new RangeError(`The schedule has no version ${version}`);
  return found;
}

export function current(state: ScheduleState): Version {
  return versionOf(state, state.version);
}

export function keyOf({ tenantId, scheduleId }: ScheduleState): string {
  return `${tenantId}~${scheduleId}`;
}

/** How long after each of a version's fires it is due. */
export function offsetMs(state: ScheduleState, version = state.version): number {
  return spreadOffsetMs(versionOf(state, version).definition, keyOf(state));
}

/** A decision asks one calendar many questions, and a version never changes. */
const calendars = new WeakMap<Version, Calendar>();

function calendarOfVersion(state: ScheduleState, number: number): Calendar {
  const version = versionOf(state, number);
  const calendar = calendars.get(version) ?? calendarOf(version.definition, version.originAt);
  calendars.set(version, calendar);
  return calendar;
}

export function isAnchored(state: ScheduleState): boolean {
  return current(state).definition.anchor === 'completion';
}

export function allowsOverlap(state: ScheduleState): boolean {
  return current(state).definition.overlap === 'ALLOW';
}

/** How many more scheduled runs `maxRuns` allows. */
export function runsLeft(state: ScheduleState): number {
  return (current(state).definition.maxRuns ?? Infinity) - state.admitted;
}

export function isFiring(state: ScheduleState): boolean {
  return !state.deleted && !state.pause && runsLeft(state) > 0;
}

/** The current timing's first fire after `afterAt`. */
export function fireAfter(state: ScheduleState, afterAt: number): number | undefined {
  if (!isAnchored(state)) return calendarOfVersion(state, state.version).next(afterAt);
  return state.anchoredAt !== null && state.anchoredAt > afterAt ? state.anchoredAt : undefined;
}

/** The first fire that has not been judged. */
export function pendingFireAt(state: ScheduleState): number | undefined {
  return isFiring(state) ? fireAfter(state, state.cursorAt) : undefined;
}

/** The same, passing over a fire that the tenant has cancelled. */
export function nextFireAt(state: ScheduleState): number | undefined {
  const at = pendingFireAt(state);
  return at === state.canceledAt ? fireAfter(state, at) : at;
}

export function oneFire(version: number, at: number): Fires {
  return { version, firstAt: at, lastAt: at, count: 1 };
}

/** A version's fires in (afterAt, throughAt]. */
export function firesIn(
  state: ScheduleState,
  version: number,
  afterAt: number,
  throughAt: number,
): Fires | undefined {
  const calendar = calendarOfVersion(state, version);
  const firstAt = calendar.next(afterAt);
  if (firstAt === undefined || firstAt > throughAt) return undefined;
  if ((calendar.next(firstAt) ?? Infinity) > throughAt) return oneFire(version, firstAt);
  const lastAt = calendar.last(afterAt, throughAt) ?? firstAt;
  return { version, firstAt, lastAt, count: calendar.count(afterAt, throughAt) };
}

/** Those at or before `at`, and those after it. */
export function splitAt(
  state: ScheduleState,
  fires: Fires,
  at: number,
): [Fires | undefined, Fires | undefined] {
  if (fires.firstAt > at) return [undefined, fires];
  if (fires.lastAt <= at) return [fires, undefined];
  const before = firesIn(state, fires.version, fires.firstAt - 1, at);
  return [before, after(state, fires, at, before?.count ?? 0)];
}

/** A new tz database can move a range's fires while it is owed: it still ends at `lastAt`, after `count` at most. */
function after<T extends Fires>(state: ScheduleState, fires: T, at: number, passed: number): T {
  const firstAt = Math.min(calendarOfVersion(state, fires.version).next(at) ?? Infinity, fires.lastAt);
  const count = firstAt === fires.lastAt ? 1 : Math.max(2, fires.count - passed);
  return { ...fires, firstAt, count };
}

export function withoutFirst<T extends Fires>(state: ScheduleState, fires: T): T | undefined {
  return fires.count > 1 ? after(state, fires, fires.firstAt, 1) : undefined;
}

export function firstOf<T extends Fires>(state: ScheduleState, fires: T, count: number): T {
  if (fires.count <= count) return fires;
  const calendar = calendarOfVersion(state, fires.version);
  let [tooEarlyAt, lastAt] = [fires.firstAt - 1, fires.lastAt];
  while (lastAt - tooEarlyAt > 1) {
    const middleAt = Math.floor((tooEarlyAt + lastAt) / 2);
    if (calendar.count(fires.firstAt - 1, middleAt) >= count) lastAt = middleAt;
    else tooEarlyAt = middleAt;
  }
  return { ...fires, lastAt, count };
}

/** The fire that the calendar has after these, as if nothing bounded it but its timing. */
export function fireFollowing(state: ScheduleState, fires: Fires): number | undefined {
  return calendarOfVersion(state, fires.version).next(fires.lastAt);
}
