import { z } from 'zod';
import type { jobBodySchema } from '../run/job';
import { problemSchema } from './problem';
import { checkRange } from './range';
import { runFilterFields } from './run';

export const MAX_BATCH_SIZE = 1000;

/** The body of `PUT /v1/jobs/{id}`. A job answers as its run. */
export type JobRequest = z.input<typeof jobBodySchema>;

const batchError = `must be a list of ${MAX_BATCH_SIZE} jobs at most`;

/** Items are checked one by one, so that a bad one does not fail the rest. */
export const jobBatchRequestSchema = z.strictObject({
  jobs: z.array(z.unknown(), { error: batchError }).max(MAX_BATCH_SIZE, { error: batchError }),
});

export const jobBatchResultSchema = z.object({
  items: z.array(
    z.object({
      id: z.string().meta({ description: 'Empty if the item had none.' }),
      status: z.int().meta({ description: 'What its PUT would have answered.' }),
      problem: problemSchema.optional(),
    }),
  ),
});
export type JobBatchResult = z.infer<typeof jobBatchResultSchema>;

export const jobQuerySchema = z.strictObject(runFilterFields).superRefine(checkRange);
export type JobQuery = z.input<typeof jobQuerySchema>;
