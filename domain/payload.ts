import { z } from 'zod';

export const MAX_JSON_BYTES = 64 * 1024;
/** Under the nesting at which the JSON readers of Temporal's SDKs give up. */
export const MAX_JSON_DEPTH = 64;

function deeperThan(value: unknown, depth: number): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return depth === 0 || Object.values(value).some((inner) => deeperThan(inner, depth - 1));
}

export function jsonBytes(value: unknown): number {
  return new TextEncoder().encode(JSON.stringify(value)).length;
}

/** Why a parsed JSON value cannot be a payload or a result, if it cannot. */
export function jsonLimitBroken(value: unknown): string | undefined {
  if (deeperThan(value, MAX_JSON_DEPTH)) return `is nested deeper than ${MAX_JSON_DEPTH} levels`;
  const bytes = jsonBytes(value);
  return bytes > MAX_JSON_BYTES ? `is ${bytes} bytes of JSON, and the limit is ${MAX_JSON_BYTES}` : undefined;
}

export const payloadSchema = z
  .unknown()
  .superRefine((value, ctx) => {
    const message = jsonLimitBroken(value);
    if (message) ctx.addIssue({ code: 'custom', message });
  })
  .meta({ description: 'Any JSON of 64 KiB at most. The handler receives it.' });
