import { shortestGapMs } from '../calendar/rate';
import { stableFraction } from '../calendar/spread';
import type { Timing } from '../calendar/timing';
import type { RunTemplate } from './template';

const MIN_LEAD_MS = 20_000;
const USUAL_LEAD_MS = 180_000;
export const MAX_LEAD_MS = 900_000;
/** An edit has to withdraw a staged run, so a rare schedule spends at most this much of its time with one. */
const STAGED_SHARE = 0.25;
const MAX_PARKED_SILENCE_MS = 60_000;

const RAPID_MS = 10_000;

/**
 * Temporal's priorities are strict: under overload a lower one starves. So nearly everything is `normal`,
 * and takes turns by tenant. Only a schedule that must be staged again within seconds goes first.
 */
export const PRIORITIES = { rapid: 2, normal: 3 } as const;

export function priorityOf(timing: Timing): number {
  return shortestGapMs(timing) < RAPID_MS ? PRIORITIES.rapid : PRIORITIES.normal;
}

/**
 * How long before its instant a run is made ready. It differs by key, so a herd is prepared over minutes.
 * The largest herds are of rare fires, which a long gap to the next one lets spread further.
 */
export function leadMs(key: string, gapMs = 0): number {
  const longestMs = Math.min(Math.max(USUAL_LEAD_MS, gapMs * STAGED_SHARE), MAX_LEAD_MS);
  return Math.round(MIN_LEAD_MS + stableFraction(key) * (longestMs - MIN_LEAD_MS));
}

/**
 * Parking costs one more hand-off, and a lost hand-off is found only by a timeout. So a run whose
 * timeouts are long is not parked: it sleeps until its instant.
 */
export function enqueueAtOf(template: RunTemplate, readyAt: number, dueAt: number): number {
  const silenceMs = Math.min(template.heartbeatTimeoutMs ?? Infinity, template.timeoutMs);
  return silenceMs <= MAX_PARKED_SILENCE_MS ? Math.min(readyAt, dueAt) : dueAt;
}
