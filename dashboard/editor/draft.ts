import type { PreviewRequest, Schedule, ScheduleRequest } from '../../sdk/client';
import { InputError, parsedJson } from '../components/form';
import { READER_ZONE } from '../format';

/** The form's fields as typed, under the API's names. One that is empty takes the API's default. */
const BLANK = {
  id: '',
  description: '',
  kind: 'cron',
  cron: '0 2 * * *',
  timezone: READER_ZONE,
  dstGap: 'shift',
  dstRepeat: 'auto',
  every: '15m',
  anchor: 'schedule',
  startAt: '',
  endAt: '',
  maxRuns: '',
  skipDates: '',
  spread: '',
  handler: '',
  queue: '',
  payload: '',
  overlap: 'FORBID',
  'misfire.policy': 'RUN_ONCE',
  'misfire.window': '',
  'retry.maxAttempts': '',
  'retry.initialBackoff': '',
  'retry.multiplier': '',
  'retry.maxBackoff': '',
  'retry.jitter': '',
  timeout: '',
  heartbeatTimeout: '',
};

export type FieldName = keyof typeof BLANK;
export type Label = [name: string, value: string];
export type Draft = Record<FieldName, string> & { labels: Label[] };

export const NEW_DRAFT: Draft = { ...BLANK, labels: [] };

export function draftOf(schedule: Schedule): Draft {
  const stored = Object.keys(BLANK).flatMap((name) => {
    const value = name.split('.').reduce<unknown>((part, key) => Reflect.get(part as object, key), schedule);
    return value === undefined || name === 'payload' ? [] : [[name, [value].flat().join(', ')]];
  });
  return {
    ...BLANK,
    ...(Object.fromEntries(stored) as Partial<Draft>),
    kind: schedule.cron === undefined ? 'every' : 'cron',
    timezone: schedule.timezone ?? '',
    payload: JSON.stringify(schedule.payload, null, 2),
    labels: Object.entries(schedule.labels),
  };
}

function text(typed: string): string | undefined {
  return typed.trim() || undefined;
}

/** What is not a number is sent as typed, for the API to refuse in its own words. */
function numeric(typed: string): number | undefined {
  return typed.trim() !== '' && Number.isFinite(Number(typed)) ? Number(typed) : (text(typed) as undefined);
}

export function timingOf(draft: Draft): PreviewRequest {
  const { cron, dstGap, dstRepeat, every, anchor } = draft;
  return {
    ...(draft.kind === 'cron' ? { cron, dstGap, dstRepeat } : { every, anchor }),
    timezone: text(draft.timezone),
    startAt: text(draft.startAt),
    endAt: text(draft.endAt),
    maxRuns: numeric(draft.maxRuns),
    skipDates: draft.skipDates.match(/[^\s,;]+/g) ?? undefined,
    spread: text(draft.spread),
  } as PreviewRequest;
}

function labelsOf(draft: Draft): Record<string, string> {
  const labels = draft.labels
    .filter(([name, value]) => name || value)
    .map(([name, value]): Label => [name.trim(), value]);
  const twice = labels.find(([name], index) => labels.findIndex(([other]) => other === name) < index);
  if (twice) throw new InputError('labels', `${twice[0]} is given twice: keep one`);
  return Object.fromEntries(labels);
}

export function requestOf(draft: Draft): ScheduleRequest {
  return {
    ...timingOf(draft),
    description: draft.description || undefined,
    labels: labelsOf(draft),
    handler: draft.handler.trim(),
    queue: text(draft.queue),
    payload: parsedJson('payload', draft.payload),
    overlap: draft.overlap,
    misfire: { policy: draft['misfire.policy'], window: text(draft['misfire.window']) },
    retry: {
      maxAttempts: numeric(draft['retry.maxAttempts']),
      initialBackoff: text(draft['retry.initialBackoff']),
      multiplier: numeric(draft['retry.multiplier']),
      maxBackoff: text(draft['retry.maxBackoff']),
      jitter: numeric(draft['retry.jitter']),
    },
    timeout: text(draft.timeout),
    heartbeatTimeout: text(draft.heartbeatTimeout),
  } as ScheduleRequest;
}

/** `theirs`, with the fields that were changed from `base` to `mine`. */
export function merged(base: Draft, mine: Draft, theirs: Draft): Draft {
  return { ...theirs, ...Object.fromEntries(changedFields(base, mine).map((name) => [name, mine[name]])) };
}

export function changedFields(before: Draft, after: Draft): Array<keyof Draft> {
  const names = Object.keys(NEW_DRAFT) as Array<keyof Draft>;
  return names.filter((name) => JSON.stringify(before[name]) !== JSON.stringify(after[name]));
}
