import { isSubMinute } from '../calendar/rate';
import { jsonBytes } from '../payload';
import type { Definition } from '../schedule-definition';
import { current } from './fires';
import type { ScheduleState } from './state';

/** The words that a search matches, from stored text and from a query alike. */
export function wordsOf(text: string): string[] {
  return [
    ...new Set(
      text
        .normalize('NFKC')
        .toLowerCase()
        .match(/[\p{L}\p{N}]+/gu),
    ),
  ];
}

export function labelsOf({ labels }: Definition): string[] {
  return Object.entries(labels).map(([key, value]) => `${key}=${value}`);
}

/** What schedules are searched by. Temporal allows 2 KiB for one attribute. */
export interface ScheduleIndex {
  labels: string[];
  words: string[];
  queue: string;
  subMinute: boolean;
}

const MAX_WORD_BYTES = 1500;

export function indexOf(state: ScheduleState): ScheduleIndex {
  const { definition } = current(state);
  const words = wordsOf(`${state.scheduleId} ${definition.handler} ${definition.description ?? ''}`);
  while (jsonBytes(words) > MAX_WORD_BYTES) words.pop();
  return { labels: labelsOf(definition), words, queue: definition.queue, subMinute: isSubMinute(definition) };
}
