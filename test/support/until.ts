import { setTimeout as sleep } from 'node:timers/promises';

type Truthy<T> = Exclude<T, false | null | undefined | 0 | ''>;

/** Waits for `condition` to give something truthy, and returns it. A throw, as from `expect`, means "not yet". */
export async function until<T>(
  description: string,
  condition: () => T | Promise<T>,
  deadlineMs = 30_000,
): Promise<Truthy<T>> {
  const giveUpAt = performance.now() + deadlineMs;
  for (let pauseMs = 10; ; pauseMs = Math.min(pauseMs * 2, 150)) {
    let lastFailure = '';
    try {
      const value = await condition();
      if (value) return value as Truthy<T>;
    } catch (error) {
      lastFailure = `\nLast failure: ${(error as Error).message}`;
    }
    if (performance.now() > giveUpAt) {
      throw new Error(`Waited ${deadlineMs} ms in vain until ${description}${lastFailure}`);
    }
    await sleep(pauseMs);
  }
}
