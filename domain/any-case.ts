import { z } from 'zod';

/** An enum that is read in any letter case, and gives the spelling listed here. */
export function anyCase<const T extends readonly [string, ...string[]]>(
  values: T,
): z.ZodType<T[number], T[number]> {
  const spellings = new Map(values.map((value) => [value.toLowerCase(), value]));
  const respell = (input: unknown): unknown =>
    typeof input === 'string' ? (spellings.get(input.trim().toLowerCase()) ?? input) : input;
  const schema = z.preprocess(respell, z.enum(values, { error: `must be one of ${values.join(', ')}` }));
  return schema as unknown as z.ZodType<T[number], T[number]>;
}
