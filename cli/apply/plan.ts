import type { Schedule } from '../../domain/api/schedule';
import { digestOf } from '../../domain/digest';
import { type Definition, definitionFields, type ScheduleBody } from '../../domain/schedule-definition';
import { SET_LABEL } from './file-schema';
import type { Entry } from './read-file';
import { isRecord } from './yaml-source';

export interface FieldChange {
  /** A path such as `retry.maxAttempts`. */
  field: string;
  before?: unknown;
  after?: unknown;
}

export type Step =
  | { action: 'create'; id: string; body: ScheduleBody; current?: undefined }
  | { action: 'update'; id: string; body: ScheduleBody; current: Schedule; fields: FieldChange[] }
  | { action: 'delete'; id: string; body?: undefined; current: Schedule };

export function definitionOf(source: Definition): Definition {
  const names = Object.keys(definitionFields) as (keyof Definition)[];
  const given = names.filter((name) => source[name] !== undefined);
  return Object.fromEntries(given.map((name) => [name, source[name]])) as Definition;
}

export function setOf({ labels }: Definition): string | undefined {
  return labels[SET_LABEL];
}

function differences(before: unknown, after: unknown, path: string[] = []): FieldChange[] {
  if (!isRecord(before) || !isRecord(after)) {
    const isSame = before === after || digestOf({ value: before }) === digestOf({ value: after });
    return isSame ? [] : [{ field: path.join('.'), before, after }];
  }
  const [old, next] = [new Map(Object.entries(before)), new Map(Object.entries(after))];
  const names = new Set([...old.keys(), ...next.keys()]);
  return [...names].flatMap((name) => differences(old.get(name), next.get(name), [...path, name]));
}

/** What brings the stored schedule to the file's, or nothing if they agree. */
export function stepFor({ id, body: written }: Entry, current?: Schedule): Step | undefined {
  if (!current) return { action: 'create', id, body: written };
  // A file with no set leaves a schedule in the set that it has.
  const set = setOf(written) ?? setOf(current);
  const body = set ? { ...written, labels: { ...written.labels, [SET_LABEL]: set } } : written;
  const wasPaused = current.status === 'PAUSED';
  const fields = differences(
    { ...definitionOf(current), paused: wasPaused },
    { ...definitionOf(body), paused: body.paused ?? wasPaused },
  );
  return fields.length > 0 ? { action: 'update', id, body, current, fields } : undefined;
}

/** The schedules of the set that the file no longer has. */
export function leftOver(entries: Entry[], stored: Iterable<Schedule>, set: string): Schedule[] {
  const ids = new Set(entries.map(({ id }) => id));
  return [...stored].filter((schedule) => setOf(schedule) === set && !ids.has(schedule.id));
}
