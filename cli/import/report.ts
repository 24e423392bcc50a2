import type { z } from 'zod';
import { CronError } from '../../domain/calendar/cron-field';
import { scheduleIdSchema } from '../../domain/name';
import { scheduleBodySchema } from '../../domain/schedule-definition';

export type ScheduleInput = z.input<typeof scheduleBodySchema>;
export type ImportedSchedule = { id: string } & ScheduleInput;

export interface ImportNote {
  line: number;
  message: string;
  /** True if something at this line has no schedule; false if the note is only a remark. */
  skipped: boolean;
}

export interface ImportResult {
  schedules: ImportedSchedule[];
  notes: ImportNote[];
}

/** Where the imported commands are sent. */
export interface ImportTarget {
  /** `command` by default. */
  handler?: string;
  queue?: string;
}

export const DEFAULT_HANDLER = 'command';
const NOT_UTF_8 = 'is not UTF-8 text: save the file as UTF-8';

/** Gives up on one entry of a file, with a reason for its author. The rest is still imported. */
export class NotImportable extends Error {
  constructor(
    message: string,
    readonly line?: number,
  ) {
    super(message);
  }
}

/** The value if the schema accepts it; otherwise the entry is given up. */
export function accepted<T>(schema: z.ZodType<T>, value: unknown, field?: string, line?: number): T {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const reasons = result.error.issues.map(
    ({ path, message }) => `${[field, ...path].filter((part) => part !== undefined).join('.')}: ${message}`,
  );
  throw new NotImportable(reasons.join('; '), line);
}

/** The result for a file that is not text, as UTF-16 is not once it has been read as UTF-8. */
export function unreadableFile(): ImportResult {
  return { schedules: [], notes: [{ line: 1, message: NOT_UTF_8, skipped: true }] };
}

/** Collects what a file gives. It holds only schedules that the API would accept. */
export class ImportReport {
  readonly #schedules: ImportedSchedule[] = [];
  readonly #notes: ImportNote[] = [];

  note(line: number, message: string): void {
    this.#notes.push({ line, message, skipped: false });
  }

  skip(line: number, message: string): void {
    this.#notes.push({ line, message, skipped: true });
  }

  /** Takes an entry's schedule, if it has one. If the entry is given up, only the reason is noted. */
  entry(line: number, read: () => ImportedSchedule | undefined): void {
    const earlierNotes = this.#notes.length;
    try {
      const schedule = read();
      if (schedule) this.#schedules.push(checked(schedule));
    } catch (error) {
      if (!(error instanceof NotImportable || error instanceof CronError)) throw error;
      this.#notes.length = earlierNotes;
      this.skip((error instanceof NotImportable && error.line) || line, error.message);
    }
  }

  result(): ImportResult {
    if (this.#schedules.length + this.#notes.length === 0) this.note(1, 'there is nothing to import');
    return { schedules: this.#schedules, notes: this.#notes.toSorted((a, b) => a.line - b.line) };
  }
}

/** The schedule as it will be printed, without its undefined fields. */
function checked(schedule: ImportedSchedule): ImportedSchedule {
  const json = JSON.stringify(schedule);
  // The decoder leaves this mark for bytes it cannot read: the command would not be the one written.
  if (json.includes('\uFFFD')) throw new NotImportable(NOT_UTF_8);
  const { id, ...body } = schedule;
  accepted(scheduleIdSchema, id, `id ${JSON.stringify(id)}`);
  accepted(scheduleBodySchema, body);
  return JSON.parse(json) as ImportedSchedule;
}
