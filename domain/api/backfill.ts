import { z } from 'zod';
import { instantSchema } from '../instant';
import { checkRange } from './range';

const instant = z.iso.datetime();

export const backfillRequestSchema = z
  .strictObject({
    from: instantSchema,
    to: instantSchema.meta({ description: 'Excluded, and in the past.' }),
  })
  .superRefine(checkRange);
export type BackfillRequest = z.input<typeof backfillRequestSchema>;

export const backfillSchema = z
  .object({
    id: z.string(),
    scheduleId: z.string(),
    status: z.enum(['RUNNING', 'COMPLETED', 'CANCELED']),
    from: instant,
    to: instant,
    count: z.int().meta({ description: 'The fires in the range.' }),
    succeeded: z.int(),
    failed: z.int().meta({ description: 'Runs that ended in any other way.' }),
    remaining: z.int().meta({ description: 'Fires that have yet to run, or whose run is open.' }),
    openRunId: z.string().optional(),
    createdAt: instant,
  })
  .meta({ id: 'Backfill' });
export type Backfill = z.infer<typeof backfillSchema>;
