import type { z } from 'zod';

/** Refines an object whose `from` and `to`, where both are given, are a range of instants. */
export function checkRange({ from, to }: { from?: string; to?: string }, ctx: z.RefinementCtx): void {
  if (from === undefined || to === undefined || !(Date.parse(to) <= Date.parse(from))) return;
  ctx.addIssue({ code: 'custom', path: ['to'], message: `must be later than from, ${from}` });
}
