import pLimit from 'p-limit';
import { MAX_PAGE_SIZE } from '../../domain/api/page';
import type { NeverlostClient, Schedule } from '../../sdk/client';
import { collect } from '../commands/listing';
import { unlessMissing } from '../failure';
import { withProgress } from '../terminal/progress';
import { SET_LABEL } from './file-schema';
import { leftOver, stepFor } from './plan';
import type { ScheduleFile } from './read-file';

export const CONCURRENCY = 16;
/** Up to this many schedules, reading each by id is about as quick as a list, and never trails a write. */
const MAX_READ_BY_ID = 100;

/** Every schedule of the set, or of the tenant. */
export function listSchedules(
  client: NeverlostClient,
  set?: string,
  labels: string[] = [],
): Promise<Schedule[]> {
  const label = set === undefined ? labels : [...labels, `${SET_LABEL}=${set}`];
  return collect(client.schedules.list({ label, limit: MAX_PAGE_SIZE }));
}

/** The results are in the order of `items`. The first failure stops what has not started. */
export function forEach<Item, Result>(
  label: string,
  items: Item[],
  act: (item: Item) => Promise<Result>,
): Promise<Result[]> {
  const limit = pLimit(CONCURRENCY);
  let done = 0;
  return withProgress(label, (progress) =>
    Promise.all(
      items.map((item) => limit(() => act(item).finally(() => progress(++done, items.length)))),
    ).finally(() => limit.clearQueue()),
  );
}

/**
 * The stored schedules that the file names, and the rest of its set. A list may trail writes, so whatever
 * it shows as needing a change is read again by id: a diff and its ETag are never a list's.
 */
export async function readStored(
  client: NeverlostClient,
  { set, entries }: ScheduleFile,
): Promise<Map<string, Schedule>> {
  const isLarge = entries.length > MAX_READ_BY_ID;
  const listed = isLarge || set !== undefined ? await listSchedules(client, set) : [];
  const stored = new Map(listed.map((schedule) => [schedule.id, schedule]));
  const doubtful = [
    ...entries.filter((entry) => !isLarge || stepFor(entry, stored.get(entry.id))),
    ...(set === undefined ? [] : leftOver(entries, listed, set)),
  ];
  await forEach('Comparing', doubtful, async ({ id }) => {
    const schedule = await unlessMissing(client.schedules.get(id));
    if (schedule) stored.set(id, schedule);
    else stored.delete(id);
  });
  return stored;
}
