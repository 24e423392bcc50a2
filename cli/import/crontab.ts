import { expandMacro } from '../../domain/calendar/cron-expression';
import { timezoneSchema } from '../../domain/calendar/zone-name';
import { digestOf } from '../../domain/digest';
import { slugOf, splitAtPercent } from './crontab-command';
import { clockChangeSettings, withoutLongSteps } from './foreign-cron';
import {
  accepted,
  DEFAULT_HANDLER,
  ImportReport,
  NotImportable,
  unreadableFile,
  type ImportedSchedule,
  type ImportResult,
  type ImportTarget,
  type ScheduleInput,
} from './report';
import { sameDaysAsVixie } from './vixie-days';

export interface CrontabOptions extends ImportTarget {
  /** The zone of the machine that ran the crontab. `CRON_TZ` overrides it. */
  timezone: string;
  /** Whether a user column follows the times, as in `/etc/crontab`. */
  system?: boolean;
}

type Note = (message: string) => void;

/** What the assignments above a line have set. */
interface Variables {
  env: Map<string, string>;
  SHELL?: string;
  CRON_TZ?: string;
  RANDOM_DELAY?: string;
}

const ASSIGNMENT = /^([\p{L}_][^\s=]*)\s*=\s*(.*)$/su;
const ENTRY = /^(@\S*|(?:\S+\s+){4}\S+)\s*(.*)$/s;
/** A column heading or a disabled entry says nothing about the entry below it. */
const NOT_A_DESCRIPTION = /^[\d*@]|^m(in(ute)?)?\s+h(our)?\s|\* +\*|^\w+=|^\P{L}*$|\uFFFD/iu;

function assign(variables: Variables, name: string, written: string, note: Note): void {
  const value = written.replace(/^(["'])(.*)\1$/s, '$2');
  const setting = name.toUpperCase();
  if (setting === 'SHELL' || setting === 'CRON_TZ' || setting === 'RANDOM_DELAY') {
    if (setting !== name) note(`${name} is read as ${setting}, though cron knows it only in capitals`);
    variables[setting] = value || undefined;
  } else if (name === 'MAILTO' || name === 'MAILFROM') {
    if (value) note(`${name} is not carried over: no mail is sent, and failed runs raise alerts`);
  } else {
    if (name === 'TZ') note('TZ is passed to commands but, as in cron, does not move fires: CRON_TZ does');
    variables.env.set(name, value);
  }
}

function timingOf(times: string, timezone: string, note: Note): Partial<ScheduleInput> {
  const written = (times.startsWith('@') ? expandMacro(times) : times).split(/\s+/);
  const [minute = '', hour = '', day = '', month = '', weekday = ''] = withoutLongSteps(written, note);
  const [anyMinute, anyHour, anyDay, , anyWeekday] = written.map((field) => /^[*?]/.test(field));
  // Cron makes up for a clock change only where the minute and the hour are both fixed.
  const clockChanges = clockChangeSettings(hour, timezone, anyMinute || anyHour ? 'follows' : 'corrects');
  const days = sameDaysAsVixie({ day, month, weekday }, Boolean(anyDay || anyWeekday));
  return { cron: [minute, hour, days.day, days.month, days.weekday].join(' '), timezone, ...clockChanges };
}

function splitUser(text: string, system: boolean, note: Note): { user?: string; rest: string } {
  const [, word = '', rest = ''] = /^(\S*)\s*(.*)$/s.exec(text) ?? [];
  if (/^([*?](\/\d+)?|\d[\d,/-]*|((sun|mon|tue|wed|thu|fri|sat)[,-]?)+)$/i.test(word) && rest) {
    throw new NotImportable(`${word} looks like a sixth time field: a crontab has five, then the command`);
  }
  if (!system) {
    if (word === 'root') note('the command starts with "root": if that is a user column, pass --system');
    return { rest: text };
  }
  if (word && !/^[\p{L}_][\p{L}\d_.@$-]*$/u.test(word)) {
    throw new NotImportable(
      `${JSON.stringify(word)} is not a user: if there is no user column, drop --system`,
    );
  }
  return { user: word, rest };
}

function readEntry(
  text: string,
  variables: Variables,
  options: CrontabOptions,
  note: Note,
): ImportedSchedule {
  const [, times, afterTimes = ''] = ENTRY.exec(text) ?? [];
  if (times === undefined) {
    throw new NotImportable('is neither NAME=value nor five time fields and a command');
  }
  const { env, SHELL, CRON_TZ, RANDOM_DELAY } = variables;
  const timezone = accepted(timezoneSchema, CRON_TZ ?? options.timezone, CRON_TZ ? 'CRON_TZ' : 'timezone');
  const timing = timingOf(times, timezone, note);
  const { user, rest } = splitUser(afterTimes, options.system ?? false, note);
  const { command, stdin } = splitAtPercent(rest);
  if (!command) throw new NotImportable(`has no command after its ${user ? 'user' : 'times'}`);
  if (stdin) note('as in cron, the command ends at %, and the rest is its input: \\% is a percent sign');

  // Only the entry's own text makes its id, so the id survives any change to other entries.
  const digest = digestOf([timing.cron?.toLowerCase(), CRON_TZ && timezone, user, command, stdin]);
  return {
    id: `${slugOf(command)}-${digest.slice(0, 8)}`,
    ...timing,
    spread: RANDOM_DELAY && `${RANDOM_DELAY}m`,
    handler: options.handler ?? DEFAULT_HANDLER,
    queue: options.queue,
    overlap: 'ALLOW',
    retry: { maxAttempts: 1 },
    payload: {
      command,
      stdin,
      env: env.size > 0 ? Object.fromEntries(env) : undefined,
      shell: SHELL,
      user,
    },
  };
}

/** Entries that repeat each other are numbered by content, not by position, so reordering keeps their ids. */
function numberRepeats(schedules: ImportedSchedule[]): void {
  const seen = new Map<string, number>();
  const byContent = schedules.map((schedule) => ({ schedule, digest: digestOf(schedule) }));
  for (const { schedule } of byContent.sort((a, b) => a.digest.localeCompare(b.digest))) {
    const count = (seen.get(schedule.id) ?? 0) + 1;
    seen.set(schedule.id, count);
    if (count > 1) schedule.id += `-${count}`;
  }
}

/** Reads a crontab as Vixie cron and its descendants do. Each entry becomes a schedule or a note. */
export function importCrontab(text: string, options: CrontabOptions): ImportResult {
  if (text.includes('\0')) return unreadableFile();
  const report = new ImportReport();
  const variables: Variables = { env: new Map() };
  const lines = text.split(/\r\n?|\n/).map((line) => line.trim());
  lines.forEach((line, index) => {
    if (line === '' || line.startsWith('#')) return;
    const note: Note = (message) => report.note(index + 1, message);
    const [, name, value = ''] = ASSIGNMENT.exec(line) ?? [];
    if (name !== undefined) return assign(variables, name, value, note);
    const comment = /^#+\s*(.{1,200})$/.exec(lines[index - 1] ?? '')?.[1];
    const description = comment && !NOT_A_DESCRIPTION.test(comment) ? comment : undefined;
    report.entry(index + 1, () => ({ ...readEntry(line, variables, options, note), description }));
  });
  const result = report.result();
  numberRepeats(result.schedules);
  return result;
}
