import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import { MAX_PAGE_SIZE } from '../../domain/api/page';
import type { NeverlostClient, Schedule } from '../../sdk/client';
import { collect } from '../commands/listing';
import { explained, unlessMissing } from '../failure';
import { withProgress } from '../terminal/progress';
import { SET_LABEL } from './file-schema';
import { leftOver, stepFor } from './plan';
import type { ScheduleFile } from './read-file';

const CONCURRENCY = 16;
/** Up to this many schedules, reading each by id is about as quick as a list, and never trails a write. */
const MAX_READ_BY_ID = 100;
const MAX_LIST_WAIT_MS = 15_000;
const LIST_PAUSE_MS = 300;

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

function isListed({ set, entries }: ScheduleFile): boolean {
  return set !== undefined || entries.length > MAX_READ_BY_ID;
}

/**
 * The stored schedules that the file names, and the rest of its set. A list may trail writes, so whatever
 * it shows as needing a change is read again by id: a diff and its ETag are never a list's.
 */
export async function readStored(
  client: NeverlostClient,
  file: ScheduleFile,
): Promise<Map<string, Schedule>> {
  const { set, entries } = file;
  const isLarge = entries.length > MAX_READ_BY_ID;
  const listed = isListed(file) ? await listSchedules(client, set) : [];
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

/**
 * Whether the list came to show what was saved. An apply that follows at once, such as a rollback, trusts
 * the list for what is unchanged and for what the set holds.
 */
export async function awaitListed(
  client: NeverlostClient,
  file: ScheduleFile,
  saved: Schedule[],
): Promise<boolean> {
  if (saved.length === 0 || !isListed(file)) return true;
  const giveUpAt = performance.now() + MAX_LIST_WAIT_MS;
  try {
    do {
      const listed = new Map(
        (await listSchedules(client, file.set)).map(({ id, updatedAt }) => [id, updatedAt]),
      );
      if (saved.every(({ id, updatedAt }) => (listed.get(id) ?? '') >= updatedAt)) return true;
      await sleep(LIST_PAUSE_MS);
    } while (performance.now() < giveUpAt);
  } catch (error) {
    // The writes were made, and that is what the exit code reports.
    if (!explained(error)) throw error;
  }
  return false;
}
