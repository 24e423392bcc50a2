import { z } from 'zod';
import { MAX_NAME_LENGTH, nameSchema, scheduleIdSchema } from '../../domain/name';
import { definitionFields } from '../../domain/schedule-definition';

/** Marks the schedules of a set. `--prune` deletes no other. */
export const SET_LABEL = 'neverlost/set';

export const setSchema = nameSchema(MAX_NAME_LENGTH).meta({
  description: 'Names the schedules of this file as a group, which `neverlost apply --prune` keeps in step.',
});

export const entryFields = {
  id: scheduleIdSchema.meta({ description: 'The name of the schedule, unique in the tenant.' }),
  ...definitionFields,
  paused: z.boolean().optional().meta({ description: 'Leave it out to keep a pause made by hand.' }),
};

/** The fields of a file, each by itself. How a schedule's fields bear on each other is `scheduleBodySchema`'s to say. */
const fileSchema = z
  .strictObject({
    $schema: z.string().optional(),
    set: setSchema.optional(),
    schedules: z.array(z.strictObject(entryFields)),
  })
  .meta({ title: 'neverlost schedules' });

/** As much of JSON Schema as reading a file needs. */
export interface Shape {
  type?: string;
  properties?: Record<string, Shape>;
  additionalProperties?: Shape | boolean;
  items?: Shape;
}

/** For editors. Keys that start with `x-` are free, to hold YAML anchors. */
export function fileJsonSchema(): Shape {
  const schema = z.toJSONSchema(fileSchema, { io: 'input', target: 'draft-7' });
  return { ...schema, patternProperties: { '^x-': {} } } as Shape;
}
