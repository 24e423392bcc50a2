import { z } from 'zod';
import { instantSchema } from '../instant';
import { RUN_STATES } from '../run/run';
import { checkRange } from './range';

const instant = z.iso.datetime();

export const auditQuerySchema = z
  .strictObject({
    from: instantSchema.optional(),
    to: instantSchema.optional().meta({ description: 'Excluded. The default is now.' }),
  })
  .superRefine(checkRange);
export type AuditQuery = z.input<typeof auditQuerySchema>;

export const auditSchema = z.object({
  fires: z.int().meta({ description: "The calendar's fires in the range." }),
  accounted: z.int().meta({ description: 'Those of them that have a record, or are waiting.' }),
  waiting: z
    .int()
    .meta({ description: 'Fires that wait for their turn, or are only just due. They have no record yet.' }),
  unaccounted: z.array(instant).meta({ description: 'The rest: the first 1,000 at most.' }),
  states: z.partialRecord(z.enum(RUN_STATES), z.int()).meta({ description: 'Fires by state.' }),
  from: instant,
  to: instant,
  reachesBackTo: instant.meta({ description: 'The audit knows nothing of fires before this.' }),
});
export type Audit = z.infer<typeof auditSchema>;
