import { z } from 'zod';

/** The longest name of a schedule or a job. */
export const MAX_ID_LENGTH = 100;
/** The longest name of a tenant, a queue or a handler. */
export const MAX_NAME_LENGTH = 64;

/** A name has no `~`, quote or space, so it is safe in an id, a URL path and a visibility query. */
export function nameSchema(max: number): z.ZodString {
  const error = `must be 1 to ${max} characters from A-Z a-z 0-9 . _ : - and start with a letter or digit`;
  return z.string({ error }).regex(new RegExp(`^[A-Za-z0-9][A-Za-z0-9._:-]{0,${max - 1}}$`), { error });
}

export const scheduleIdSchema = nameSchema(MAX_ID_LENGTH);
export const jobIdSchema = nameSchema(MAX_ID_LENGTH);
