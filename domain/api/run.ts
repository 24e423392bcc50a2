import { z } from 'zod';
import { anyCase } from '../any-case';
import { instantSchema } from '../instant';
import { jobIdSchema, MAX_NAME_LENGTH, nameSchema, scheduleIdSchema } from '../name';
import { RUN_STATES, runSchema, TRIGGERS } from '../run/run';
import { tenantIdSchema } from '../tenant';
import { pageFields, repeatable } from './page';
import { checkRange } from './range';

/** The filters that jobs and runs share. */
export const runFilterFields = {
  state: repeatable(anyCase(RUN_STATES), ',').optional().meta({ description: 'Any of these.' }),
  queue: nameSchema(MAX_NAME_LENGTH).optional(),
  from: instantSchema.optional().meta({ description: 'The earliest `scheduledAt`.' }),
  to: instantSchema.optional().meta({ description: '`scheduledAt` is before this.' }),
  ...pageFields,
};

const runQueryFields = {
  scheduleId: scheduleIdSchema.optional(),
  jobId: jobIdSchema.optional(),
  trigger: repeatable(anyCase(TRIGGERS), ',').optional().meta({ description: 'Any of these.' }),
  ...runFilterFields,
};

export const runQuerySchema = z.strictObject(runQueryFields).superRefine(checkRange);
export type RunQuery = z.input<typeof runQuerySchema>;

export const adminRunQuerySchema = z
  .strictObject({ tenantId: tenantIdSchema.optional(), ...runQueryFields })
  .superRefine(checkRange);
export type AdminRunQuery = z.input<typeof adminRunQuerySchema>;

export const adminRunSchema = runSchema.extend({ tenantId: z.string() });
export type AdminRun = z.infer<typeof adminRunSchema>;
