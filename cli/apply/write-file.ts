import { Document, visit } from 'yaml';
import { digestOf } from '../../domain/digest';
import type { Schedule } from '../../domain/api/schedule';
import { type Definition, scheduleBodySchema } from '../../domain/schedule-definition';
import { printDocument, printJson, UNPRINTABLE } from '../terminal/output';
import { definitionOf } from './plan';
import { SET_LABEL } from './file-schema';

export interface WrittenFile {
  set?: string;
  schedules: object[];
}

function without(fields: object, defaults: object): Record<string, unknown> {
  const isDefault = (name: string, value: unknown): boolean =>
    Reflect.get(defaults, name) !== undefined && digestOf(value) === digestOf(Reflect.get(defaults, name));
  return Object.fromEntries(Object.entries(fields).filter(([name, value]) => !isDefault(name, value)));
}

/** The fewest fields that complete to this definition. */
function withoutDefaults(definition: Definition): object {
  const { cron, every, timezone, handler, retry, misfire } = definition;
  const { policy } = misfire;
  const defaults = scheduleBodySchema.parse({ cron, every, timezone, handler, misfire: { policy } });
  const fields = without(definition, {
    ...defaults,
    cron: undefined,
    every: undefined,
    timezone: undefined,
    handler: undefined,
  });
  if (fields.retry) fields.retry = without(retry, defaults.retry);
  if (!fields.misfire && policy !== 'RUN_ONCE') fields.misfire = { policy };
  return fields;
}

/** The file that `apply` finds nothing to change in. With `set`, all the schedules must be of that set. */
export function exportedFile(schedules: Schedule[], set?: string): WrittenFile {
  const entries = schedules
    .toSorted((a, b) => (a.id < b.id ? -1 : 1))
    .map((schedule) => {
      const definition = definitionOf(schedule);
      const labels = Object.entries(definition.labels).filter(([name]) => !set || name !== SET_LABEL);
      const fields = withoutDefaults({ ...definition, labels: Object.fromEntries(labels) });
      return { id: schedule.id, ...fields, paused: schedule.status === 'PAUSED' || undefined };
    });
  return { set, schedules: entries };
}

export function yamlOf(file: WrittenFile): string {
  // `compat` quotes what readers of YAML 1.1 would not take for text, such as `no` and dates.
  const document = new Document(file, { compat: 'yaml-1.1', aliasDuplicateObjects: false });
  visit(document, {
    Scalar(_key, node) {
      const { value } = node;
      if (typeof value === 'string' && (value === '<<' || value.match(UNPRINTABLE)))
        node.type = 'QUOTE_DOUBLE';
    },
  });
  return document.toString({ lineWidth: 0, doubleQuotedAsJSON: true });
}

export function printFile(file: WrittenFile, { json }: { json?: boolean }): void {
  if (json) printJson(file);
  else printDocument(yamlOf(file));
}
