import { z } from 'zod';
import { instantSchema, toInstant } from '../instant';
import { calendarOf } from './calendar';
import { describeTiming } from './describe';
import { completeTiming, timingFields } from './timing';
import { offsetMinutesAt } from './zone';

const MAX_COUNT = 1000;

export const previewSchema = z
  .strictObject({
    ...timingFields,
    after: instantSchema
      .optional()
      .meta({ description: 'Fires are strictly after this. The default is now.' }),
    count: z
      .int({ error: `must be a whole number from 1 to ${MAX_COUNT}` })
      .min(1)
      .max(MAX_COUNT)
      .default(10)
      .meta({ description: 'How many fires to list.' }),
  })
  .transform(completeTiming);

export type PreviewRequest = z.output<typeof previewSchema>;

export const previewResultSchema = z.object({
  fires: z.array(instantSchema),
  description: z.string().meta({ description: 'The timing in English.' }),
  offsets: z.array(z.number()).meta({ description: "The zone's UTC offset at each fire, in minutes." }),
});

export type Preview = z.output<typeof previewResultSchema>;

/** The first fires of a schedule that is created at `after`. */
export function preview(request: PreviewRequest, now: number): Preview {
  const afterAt = request.after === undefined ? now : Date.parse(request.after);
  const calendar = calendarOf(request, afterAt);
  const count = Math.min(request.count, request.maxRuns ?? Infinity);
  const fires: number[] = [];
  while (fires.length < count) {
    const at = calendar.next(fires.at(-1) ?? afterAt);
    if (at === undefined) break;
    fires.push(at);
  }
  return {
    fires: fires.map(toInstant),
    description: describeTiming(request),
    offsets: fires.map((at) => offsetMinutesAt(request.timezone ?? 'UTC', at)),
  };
}
