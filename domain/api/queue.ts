import { z } from 'zod';
import { MAX_NAME_LENGTH, nameSchema } from '../name';
import { repeatable } from './page';

export const queueQuerySchema = z.strictObject({
  name: repeatable(nameSchema(MAX_NAME_LENGTH), ',')
    .optional()
    .meta({ description: 'Queues to show as well, though nothing uses them yet.' }),
});
export type QueueQuery = z.input<typeof queueQuerySchema>;

export const queueSchema = z.object({
  name: z.string(),
  workers: z
    .array(z.object({ identity: z.string(), lastSeenAt: z.iso.datetime() }))
    .meta({ description: 'Workers that have polled of late.' }),
  backlog: z
    .int()
    .meta({ description: 'About how many runs wait for a worker. Some may be due only within 15 minutes.' }),
  backlogAgeMs: z.int().meta({ description: 'About how long the oldest has waited.' }),
});
export type Queue = z.infer<typeof queueSchema>;
