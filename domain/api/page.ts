import { z } from 'zod';

export const MAX_PAGE_SIZE = 1000;
const MAX_CURSOR_LENGTH = 4000;
const MAX_REPEATS = 20;

const limitError = `must be a whole number from 1 to ${MAX_PAGE_SIZE}`;

/** The query parameters of every list. */
export const pageFields = {
  limit: z.coerce
    .number<number>({ error: limitError })
    .int({ error: limitError })
    .min(1, { error: limitError })
    .max(MAX_PAGE_SIZE, { error: limitError })
    .default(50)
    .meta({ description: 'The most items on a page. A page may be shorter and still not be the last.' }),
  cursor: z
    .string()
    .max(MAX_CURSOR_LENGTH)
    .optional()
    .meta({ description: 'The `nextCursor` of the page before, with the same filters.' }),
};

export const pageQuerySchema = z.strictObject(pageFields);
export type PageQuery = z.input<typeof pageQuerySchema>;

export interface Page<Item> {
  items: Item[];
  /** Null on the last page. */
  nextCursor: string | null;
}

export function pageSchema<Item>(item: z.ZodType<Item>): z.ZodType<Page<Item>> {
  return z.object({ items: z.array(item), nextCursor: z.string().nullable() });
}

/** A query parameter that may be given several times and, with a `separator`, as a list in one. */
export function repeatable<Output, Input>(
  item: z.ZodType<Output, Input>,
  separator?: string,
): z.ZodType<Output[], Input | Input[]> {
  const split = (value: unknown): unknown =>
    separator && typeof value === 'string' ? value.split(separator) : value;
  const list = z.array(item).max(MAX_REPEATS, { error: `can be given ${MAX_REPEATS} times at most` });
  return z.preprocess((given: Input | Input[]) => [given].flat().flatMap(split), list);
}
