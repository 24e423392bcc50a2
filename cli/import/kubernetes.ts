import { LineCounter, parseAllDocuments } from 'yaml';
import { z } from 'zod';
import { anyCase } from '../../domain/any-case';
import { cronSchema, expandMacro } from '../../domain/calendar/cron-expression';
import { timezoneSchema } from '../../domain/calendar/zone-name';
import { definitionFields } from '../../domain/schedule-definition';
import { clockChangeSettings, withoutLongSteps } from './foreign-cron';
import { Manifest, pastedDebris, withSpaceIndents } from './manifest';
import { podCommandOf } from './pod-command';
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

export interface KubernetesOptions extends ImportTarget {
  /** The zone of the controller, for CronJobs that name none. UTC by default. */
  timezone?: string;
}

const OVERLAPS = { Allow: 'ALLOW', Forbid: 'FORBID', Replace: 'REPLACE' } as const;
const MAX_ATTEMPTS = 10;
const DEFAULT_BACKOFF_LIMIT = 6;
const POD_BACKOFF = { initialBackoff: '10s', multiplier: 2, maxBackoff: '6m' };
/** With no deadline, Kubernetes starts the newest missed fire however late it is. */
const NO_DEADLINE = '3650d';

/** Kubernetes' own bookkeeping, which says nothing about when a job fires or what it does. */
const BOOKKEEPING = new Set(
  `apiversion status uid resourceversion generation creationtimestamp managedfields selflink restartpolicy
  imagepullpolicy dnspolicy schedulername terminationmessagepath terminationmessagepolicy`.split(/\s+/),
);

const textSchema = z.string({ error: 'is required, as text' }).trim();
const countSchema = z
  .preprocess(
    (value) => (typeof value === 'string' && /^\d+$/.test(value) ? Number(value) : value),
    z.int({ error: 'must be a whole number, 0 or more' }).min(0),
  )
  .optional();

function timingOf(spec: Manifest, options: KubernetesOptions, report: ImportReport): Partial<ScheduleInput> {
  const schedule = spec.get('schedule');
  const note = (message: string): void => report.note(schedule.line, message);
  const [, prefixZone, text = ''] =
    /^(?:(?:CRON_)?TZ=(\S+)\s+)?(.*)$/is.exec(schedule.read(textSchema)) ?? [];
  const givenZone = spec.get('timeZone').read(timezoneSchema.optional());
  if (/^@every\s/i.test(text)) {
    note('@every counts from when the schedule is saved: set startAt to keep its present times');
    return { every: text.slice('@every'.length).trim() };
  }
  const zone = prefixZone ?? givenZone ?? options.timezone;
  if (zone === undefined) note("there is no timeZone: UTC is assumed, so check your controller's zone");
  const timezone = accepted(timezoneSchema, zone ?? 'UTC', 'timezone', schedule.line);

  const written = (
    text.startsWith('@') ? expandMacro(accepted(cronSchema, text, 'schedule', schedule.line)) : text
  ).split(/\s+/);
  if (written.length !== 5) {
    throw new NotImportable(`schedule: ${JSON.stringify(text)} must have 5 fields`, schedule.line);
  }
  const [minute, hour = '', day, month, weekday = ''] = withoutLongSteps(written, note);
  // Kubernetes takes ? for * in any field, and ends the week of `1/2` on Saturday.
  const cron = [minute, hour, day, month, weekday.replace(/(?<=^|,)(\w+)\//g, '$1-6/')]
    .join(' ')
    .replaceAll('?', '*');
  accepted(cronSchema, cron, 'schedule', schedule.line);
  return { cron, timezone, ...clockChangeSettings(hour.replaceAll('?', '*'), timezone, 'follows') };
}

function limitsOf(job: Manifest, report: ImportReport): Partial<ScheduleInput> {
  const [backoffLimit, deadline] = [job.get('backoffLimit'), job.get('activeDeadlineSeconds')];
  const attempts = (backoffLimit.read(countSchema) ?? DEFAULT_BACKOFF_LIMIT) + 1;
  if (attempts > MAX_ATTEMPTS) {
    report.note(
      backoffLimit.line,
      `backoffLimit allows ${attempts} attempts: ${MAX_ATTEMPTS} is the most here`,
    );
  }
  const seconds = deadline.read(countSchema);
  if (seconds && attempts > 1) {
    report.note(
      deadline.line,
      'activeDeadlineSeconds becomes timeout, which limits each attempt, not their sum',
    );
  }
  return {
    retry:
      attempts === 1 ? { maxAttempts: 1 } : { maxAttempts: Math.min(attempts, MAX_ATTEMPTS), ...POD_BACKOFF },
    timeout: seconds ? `${seconds}s` : undefined,
  };
}

function labelsOf(labels: Manifest, report: ImportReport): ScheduleInput['labels'] {
  if (!labels.isGiven) return undefined;
  const { data, error } = definitionFields.labels.safeParse(labels.read(z.unknown()));
  if (error) report.note(labels.line, `labels are not carried over: ${error.issues[0]?.message}`);
  return data;
}

function readCronJob(cronJob: Manifest, options: KubernetesOptions, report: ImportReport): ImportedSchedule {
  const [metadata, spec] = [cronJob.get('metadata'), cronJob.get('spec')];
  const job = spec.get('jobTemplate').get('spec');
  const name = metadata.get('name').read(textSchema);
  const namespace = metadata.get('namespace').read(textSchema.optional()) || 'default';
  const policy = spec.get('concurrencyPolicy').read(anyCase(['Allow', 'Forbid', 'Replace']).default('Allow'));
  const deadlineSeconds = spec.get('startingDeadlineSeconds').read(countSchema);
  const schedule: ImportedSchedule = {
    // No Kubernetes name holds a colon, so two CronJobs never share an id.
    id: namespace === 'default' ? name : `${namespace}:${name}`,
    ...timingOf(spec, options, report),
    handler: options.handler ?? DEFAULT_HANDLER,
    queue: options.queue,
    paused: spec.get('suspend').read(z.boolean({ error: 'must be true or false' }).optional()) || undefined,
    overlap: OVERLAPS[policy],
    misfire: {
      policy: 'RUN_ONCE',
      window: deadlineSeconds === undefined ? NO_DEADLINE : `${Math.max(deadlineSeconds, 1)}s`,
    },
    ...limitsOf(job, report),
    labels: labelsOf(metadata.get('labels'), report),
    payload: podCommandOf(job.get('template').get('spec'), report),
  };
  const left = cronJob.unread().filter((field) => !BOOKKEEPING.has(field.name.toLowerCase()));
  const names = left.map((field) => `${JSON.stringify(field.name)} (line ${field.line})`);
  if (left[0]) report.note(left[0].line, `not carried over: ${names.join(', ')}`);
  return schedule;
}

/** Reads CronJobs from YAML or JSON: one, several documents, or a `List`. Each becomes a schedule or a note. */
export function importKubernetes(text: string, options: KubernetesOptions = {}): ImportResult {
  if (text.includes('\0')) return unreadableFile();
  const report = new ImportReport();
  const linesById = new Map<string, number>();

  function visit(object: Manifest, defaultKind?: string): void {
    report.entry(object.line, () => {
      const kind = object.get('kind').read(textSchema.optional()) ?? defaultKind;
      if (kind === undefined) throw new NotImportable('has no kind: expected "kind: CronJob"');
      if (/list$/i.test(kind)) {
        for (const item of object.get('items').items())
          visit(item, kind.slice(0, -'List'.length) || undefined);
        return undefined;
      }
      if (kind.toLowerCase() !== 'cronjob') {
        const message = `${JSON.stringify(kind)} is not a CronJob, and is left out`;
        if (object.get('spec').get('schedule').isGiven) throw new NotImportable(message);
        report.note(object.line, message);
        return undefined;
      }
      const schedule = readCronJob(object, options, report);
      const firstLine = linesById.get(schedule.id);
      if (firstLine) throw new NotImportable(`has the same name as the CronJob at line ${firstLine}`);
      linesById.set(schedule.id, object.line);
      return schedule;
    });
  }

  const lines = new LineCounter();
  const source = withSpaceIndents(text.replace(/\r\n?/g, '\n'));
  // Kubernetes reads YAML 1.1, where `yes` is true and `<<` merges.
  const documents = parseAllDocuments(source, {
    lineCounter: lines,
    version: '1.1',
    prettyErrors: false,
  });
  for (const document of documents) {
    const [error] = document.errors;
    if (error) {
      const cause = pastedDebris(source, error.pos[0]) ?? error.message;
      report.skip(lines.linePos(error.pos[0]).line, `not valid YAML: ${cause}`);
      continue;
    }
    report.entry(lines.linePos(document.range[0]).line, () => {
      const manifest = Manifest.of(document, lines);
      if (manifest.isGiven) visit(manifest);
      return undefined;
    });
  }
  return report.result();
}
