import { timingOf } from '../calendar/timing';
import type { Definition } from '../schedule-definition';
import { current, isFiring } from './fires';
import { judge, oweSpreadFires } from './misfire';
import type { Plan } from './plan';
import type { Period } from './state';
import { anchorFrom, beginPeriod, endPeriod, hasScheduledRun } from './timeline';
import { addVersion } from './versions';

export function pause(plan: Plan, note?: string): void {
  const { state, now } = plan;
  if (state.pause) {
    state.pause = { ...state.pause, note: note ?? state.pause.note };
    return;
  }
  oweSpreadFires(plan);
  state.cursorAt = Math.max(state.cursorAt, now);
  if (isFiring(state)) endPeriod(state, state.cursorAt);
  beginPeriod(state, state.cursorAt);
  state.pause = { at: now, note, periods: [] };
}

/** Judges the fires of timings that were replaced during the pause. They run what the schedule runs now. */
function judgePeriods(plan: Plan, periods: Period[]): void {
  const { state } = plan;
  const { version, cursorAt, anchoredAt, canceledAt } = state;
  const { definition } = current(state);
  const untimed = Object.fromEntries(Object.keys(timingOf(definition)).map((field) => [field, undefined]));
  for (const { timing, originAt, afterAt, throughAt } of periods) {
    const then: Definition = { ...definition, ...untimed, ...timing, maxRuns: definition.maxRuns };
    state.version = addVersion(state, { definition: then, originAt });
    state.cursorAt = afterAt;
    state.canceledAt = canceledAt;
    beginPeriod(state, afterAt);
    judge(plan, throughAt);
    if (isFiring(state)) endPeriod(state, throughAt);
  }
  // A completion anchor now counts from the end of the runs that this has added.
  Object.assign(state, {
    version,
    cursorAt,
    canceledAt,
    anchoredAt: hasScheduledRun(state) ? null : anchoredAt,
  });
}

/** Catching up leaves the cursor where it stood, so the misfire policy finds the fires of the pause. */
export function resume(
  plan: Plan,
  catchUp = current(plan.state).definition.misfire.policy === 'RUN_ALL',
): void {
  const { state, now } = plan;
  if (!state.pause) return;
  const { periods } = state.pause;
  state.pause = null;
  if (catchUp) {
    judgePeriods(plan, periods);
  } else {
    state.cursorAt = Math.max(state.cursorAt, now);
    if ((state.anchoredAt ?? Infinity) <= state.cursorAt) {
      state.anchoredAt = null;
      anchorFrom(state, state.cursorAt);
    }
  }
  beginPeriod(state, state.cursorAt);
}
