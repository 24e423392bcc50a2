import { z } from 'zod';

export const SECOND_MS = 1000;
export const MINUTE_MS = 60 * SECOND_MS;
export const HOUR_MS = 60 * MINUTE_MS;
export const DAY_MS = 24 * HOUR_MS;

const MAX_LENGTH = 64;
const EXAMPLES = '"500ms", "30s", "1h30m", "30d", "30 minutes" or "PT30M"';

const UNIT_NAMES: [number, string][] = [
  [1, 'ms msec msecs millisecond milliseconds'],
  [SECOND_MS, 's sec secs second seconds'],
  [MINUTE_MS, 'm min mins minute minutes'],
  [HOUR_MS, 'h hr hrs hour hours'],
  [DAY_MS, 'd day days'],
  [7 * DAY_MS, 'w wk wks week weeks'],
];
const UNIT_MS = new Map(UNIT_NAMES.flatMap(([ms, names]) => names.split(' ').map((name) => [name, ms])));

const PART = /(\d+(?:\.\d+)?)\s*([a-z]+)(?:,?\s*(?:and\s+)?(?=\d)|$)/y;
const ISO_8601 = /^p(?:0+y)?(?:0+m)?((?:[\d.]+[wd])*)(?:t((?:[\d.]+[hms])+))?$/;
const MONTHS_OR_YEARS = /^p[\d.,wd]+[my]|\d\s*(mo|mos|months?|y|yrs?|years?)(?![a-z])/i;

function readMs(text: string): number | undefined {
  const lower = text.trim().toLowerCase();
  const parts = lower.startsWith('p') ? ISO_8601.exec(lower.replace(',', '.'))?.slice(1).join('') : lower;
  if (!parts) return undefined;
  let totalMs = 0;
  let previousUnitMs = Infinity;
  for (PART.lastIndex = 0; PART.lastIndex < parts.length;) {
    const [, amount, unit = ''] = PART.exec(parts) ?? [];
    const unitMs = UNIT_MS.get(unit);
    // Units must shrink: "1m30m" is a slip, not 31 minutes.
    if (unitMs === undefined || unitMs >= previousUnitMs) return undefined;
    totalMs += Number(amount) * unitMs;
    previousUnitMs = unitMs;
  }
  return Math.round(totalMs);
}

/** The length of a duration that `durationSchema` has accepted. A day is 24 hours. */
export function durationMs(text: string): number {
  const ms = readMs(text);
  if (ms === undefined) throw new RangeError(`${JSON.stringify(text)} is not a duration`);
  return ms;
}

function needsUnit(amount: number | string): string {
  return `${amount} has no unit: write "${amount}s" for seconds or "${amount}m" for minutes`;
}

function problemWith(text: string, { min, max }: { min: string; max: string }): string | undefined {
  const quoted = JSON.stringify(text);
  if (/^\d+(\.\d+)?$/.test(text)) return needsUnit(text);
  if (/^\d+\s*M$/.test(text)) {
    return `${quoted} could be minutes or months: write "${parseInt(text)}m" for minutes, or a number of days`;
  }
  const ms = readMs(text);
  if (ms === undefined && MONTHS_OR_YEARS.test(text)) {
    return `${quoted} is ambiguous, as months and years vary in length: write days, such as "30d"`;
  }
  if (ms === undefined) return `${quoted} is not a duration such as ${EXAMPLES}`;
  if (ms < durationMs(min) || ms > durationMs(max)) return `${quoted} is outside ${min} to ${max}`;
  return undefined;
}

/** A duration from `min` to `max`, both included. It is kept as written; `durationMs` reads it. */
export function durationSchema(range: { min: string; max: string }): z.ZodString {
  return z
    .string({
      error: ({ input }) =>
        typeof input === 'number' ? needsUnit(input) : `must be a duration such as ${EXAMPLES}`,
    })
    .trim()
    .max(MAX_LENGTH, { error: `must be a duration of at most ${MAX_LENGTH} characters`, abort: true })
    .superRefine((text, ctx) => {
      const message = problemWith(text, range);
      if (message) ctx.addIssue({ code: 'custom', message, continue: false });
    });
}
