import { isUtf8 } from 'node:buffer';
import { closest, distance } from 'fastest-levenshtein';
import type { z } from 'zod';
import { type ScheduleBody, scheduleBodySchema } from '../../domain/schedule-definition';
import { CommandError, EXIT } from '../exit';
import type { InputFile } from '../input-file';
import { counted } from '../terminal/output';
import { shortened } from '../terminal/table';
import { entryFields, fileJsonSchema, SET_LABEL, setSchema, type Shape } from './file-schema';
import { type Finding, isRecord, type Path, YamlSource } from './yaml-source';

const MAX_ERRORS_SHOWN = 50;
const EXPECTED = 'expected "schedules:" and a list of them, each with an id. See neverlost apply --help';

export interface Entry {
  id: string;
  body: ScheduleBody;
}

export interface ScheduleFile {
  set?: string;
  /** Each carries the label of the set. */
  entries: Entry[];
  warnings: string[];
}

function unknownField(name: string, { properties = {} }: Shape = {}): string {
  const known = Object.keys(properties);
  const nearest = closest(name.slice(0, 100), known);
  return distance(name.slice(0, 100), nearest) <= 2
    ? `is not a field: did you mean ${nearest}?`
    : `is not a field: the fields are ${known.join(', ')}`;
}

class FileReader {
  readonly shape = fileJsonSchema();
  readonly source: YamlSource;

  constructor(text: string) {
    this.source = new YamlSource(text, (isList) => (isList ? this.shape.properties?.schedules : this.shape));
  }

  read(givenSet?: string): Omit<ScheduleFile, 'warnings'> {
    const { value, errors } = this.source;
    if (errors.length > 0) return { entries: [] };
    if (Array.isArray(value)) return { set: givenSet, entries: this.#entries(value, [], givenSet) };
    if (!isRecord(value) || !Array.isArray(value.schedules)) {
      this.#fail(['schedules'], EXPECTED);
      return { entries: [] };
    }
    for (const name of Object.keys(value).filter((key) => !Object.hasOwn(this.shape.properties!, key))) {
      this.#fail([name], `${name}: ${unknownField(name, this.shape)}`);
    }
    const set = this.#parse(setSchema.optional(), value.set, [], ['set']) ?? givenSet;
    if (givenSet !== undefined && set !== givenSet) {
      this.#fail(['set'], `set: is ${set} here, but --set says ${givenSet}: keep one of them`);
    }
    return { set, entries: this.#entries(value.schedules, ['schedules'], set) };
  }

  #entries(items: unknown[], listPath: Path, set?: string): Entry[] {
    const linesById = new Map<string, number>();
    return items.flatMap((item, index) => {
      const path = [...listPath, index];
      if (!isRecord(item)) {
        this.#fail(path, 'a schedule must be a mapping with an id, a handler, and cron or every');
        return [];
      }
      const { id: writtenId, labels = {}, ...fields } = item;
      const id = this.#parse(entryFields.id, writtenId, path, ['id']);
      if (id !== undefined && linesById.has(id)) {
        this.#fail([...path, 'id'], `id: ${id} is already used at line ${linesById.get(id)}: rename one`);
      } else if (id !== undefined) {
        linesById.set(id, this.source.lineOf([...path, 'id']));
      }
      const isLabelled = set !== undefined && isRecord(labels);
      if (isLabelled && (labels[SET_LABEL] ?? set) !== set) {
        this.#fail(
          [...path, 'labels', SET_LABEL],
          `labels: ${SET_LABEL} is not this file's set, ${set}: remove it`,
        );
      }
      const written = { ...fields, labels: isLabelled ? { ...labels, [SET_LABEL]: set } : labels };
      const body = this.#parse(scheduleBodySchema, written, path);
      return id !== undefined && body ? [{ id, body }] : [];
    });
  }

  #parse<T>(schema: z.ZodType<T>, value: unknown, parent: Path, field: Path = []): T | undefined {
    const { data, error } = schema.safeParse(value, { reportInput: true });
    for (const issue of error?.issues ?? []) {
      const path = [...field, ...issue.path];
      const fail = (at: Path, message: string): void =>
        this.#fail([...parent, ...at], `${at.join('.')}: ${message}`);
      if (issue.code !== 'unrecognized_keys') {
        fail(path, described(issue));
        continue;
      }
      const entryShape = this.shape.properties?.schedules?.items;
      const shape = path.reduce((outer, key) => outer?.properties?.[String(key)], entryShape);
      for (const name of issue.keys) fail([...path, name], unknownField(name, shape));
    }
    return data;
  }

  #fail(path: Path, message: string): void {
    this.source.errors.push({ line: this.source.lineOf(path), message });
  }
}

function described(issue: z.core.$ZodIssue): string {
  if (issue.code === 'custom') return issue.message;
  if (issue.input === undefined) return `is required, and ${issue.message}`;
  const { message } = issue.code === 'invalid_key' ? (issue.issues[0] ?? issue) : issue;
  return `${message} (got ${shortened(JSON.stringify(issue.input), 60)})`;
}

/** The schedules of a file, if every one is valid. Otherwise it throws all that is wrong, by line. */
export function readScheduleFile({ name, bytes, text }: InputFile, set?: string): ScheduleFile {
  if (!isUtf8(bytes) || bytes.includes(0)) {
    throw new CommandError(EXIT.invalid, `${name}: is not UTF-8 text: save the file as UTF-8`);
  }
  const located = (findings: Finding[]): string[] => [
    ...new Set(
      findings.toSorted((a, b) => a.line - b.line).map(({ line, message }) => `${name}:${line}: ${message}`),
    ),
  ];
  const reader = new FileReader(text);
  const file = reader.read(set);
  const errors = located(reader.source.errors);
  if (errors.length === 0) return { ...file, warnings: located(reader.source.warnings) };
  const summary = `${name} has ${counted(errors.length, 'error')}. Nothing was changed.`;
  throw new CommandError(EXIT.invalid, summary, ...errors.slice(0, MAX_ERRORS_SHOWN));
}
