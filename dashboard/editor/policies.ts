import type { Explained } from '../components/field';

export const OVERLAPS = {
  FORBID: ['Skip the new fire', 'It is recorded as skipped, and names the run that was open.'],
  QUEUE: ['Wait its turn', 'Every fire runs, one at a time and in order.'],
  ALLOW: ['Run side by side', 'The new fire starts beside the run that is open.'],
  REPLACE: ['Replace the open run', 'It is cancelled, and the new fire starts once it has ended.'],
} satisfies Explained;

export const MISFIRES = {
  RUN_ONCE: ['Run once', 'Late fires inside the window become one run.'],
  RUN_ALL: ['Run them all', 'Each late fire inside the window runs, with its own scheduled time.'],
  SKIP: ['Skip them', 'Late fires are recorded as missed, but for the newest inside the window.'],
} satisfies Explained;

export const DEFAULT_WINDOWS: Record<string, string> = { RUN_ONCE: '1h', RUN_ALL: '30d', SKIP: '10s' };

export const KINDS = {
  cron: ['Cron', 'At set local times, in one zone.'],
  every: ['Interval', 'After each stretch of elapsed time.'],
} satisfies Explained;

export const ANCHORS = {
  schedule: ['A fixed grid', 'A late or slow run never shifts the next fire.'],
  completion: ['The end of the last run', 'The interval starts when a run ends, however it ended.'],
} satisfies Explained;

export const DST_GAPS = { shift: 'Fire when the gap ends', skip: 'Do not fire' };

export const DST_REPEATS = {
  auto: 'Fire once, unless it runs every hour',
  first: 'Fire the first time only',
  both: 'Fire both times',
};
