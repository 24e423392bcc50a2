import { setTimeout as sleep } from 'node:timers/promises';

export const DAY_MS = 86_400_000;
const SPARE_MS = 500;
const MAX_LEAD_MS = 120_000;

export function iso(at: number): string {
  return new Date(at).toISOString();
}

/** The timing of a schedule that fires daily at this whole second. */
export function dailyAt(at: number) {
  const date = new Date(at);
  return {
    cron: `${date.getUTCSeconds()} ${date.getUTCMinutes()} ${date.getUTCHours()} * * *`,
    timezone: 'UTC',
  };
}

/** The timing of a schedule that no test lives to see fire. */
export const FAR_OFF = { every: '300d' };

/** For a scenario in which the passing of an instant is itself the event. */
export async function clockPasses(at: number): Promise<void> {
  while (Date.now() <= at) await sleep(at + 1 - Date.now());
}

/**
 * Sets a scene that has to be ready before an instant, which is a whole second. If the machine was
 * too slow for that, whatever came of it says nothing, and the scene is set again with more time.
 */
export async function aheadOf<T>(
  setScene: (at: number) => Promise<T>,
  leadMs = 3000,
): Promise<T & { at: number }> {
  const at = Math.ceil((Date.now() + leadMs) / 1000) * 1000;
  const scene = setScene(at);
  await scene.catch(() => undefined);
  if (Date.now() < at - SPARE_MS) return { ...(await scene), at };
  if (leadMs * 2 > MAX_LEAD_MS) throw new Error(`Not ready within ${leadMs} ms`, { cause: await scene });
  return aheadOf(setScene, leadMs * 2);
}
