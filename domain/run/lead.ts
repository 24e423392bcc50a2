import { stableFraction } from '../calendar/spread';
import type { RunTemplate } from './template';

const MIN_LEAD_MS = 20_000;
export const MAX_LEAD_MS = 180_000;
const MAX_PARKED_SILENCE_MS = 60_000;

export const PRIORITIES = { subMinute: 2, normal: 3, backlog: 4 } as const;

/** How long before its instant a run is made ready. It differs by key, so a herd is prepared over minutes. */
export function leadMs(key: string): number {
  return Math.round(MIN_LEAD_MS + stableFraction(key) * (MAX_LEAD_MS - MIN_LEAD_MS));
}

/**
 * Parking costs one more hand-off, and a lost hand-off is found only by a timeout. So a run whose
 * timeouts are long is not parked: it sleeps until its instant.
 */
export function enqueueAtOf(template: RunTemplate, readyAt: number, dueAt: number): number {
  const silenceMs = Math.min(template.heartbeatTimeoutMs ?? Infinity, template.timeoutMs);
  return silenceMs <= MAX_PARKED_SILENCE_MS ? Math.min(readyAt, dueAt) : dueAt;
}
