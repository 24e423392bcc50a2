import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { historyToJSON } from '@temporalio/common/lib/proto-utils';
import type { temporal } from '@temporalio/proto';

export interface HistoryFile {
  name: string;
  workflowId: string;
  history: { events: any[] };
}

/** Drops what tells of the machine that made a history. Replay reads none of it. */
function anonymous(key: string, value: any): unknown {
  if (['identity', 'stackTrace', 'workerVersion', 'taskId'].includes(key)) return undefined;
  return key === 'taskQueue' && value.normalName ? { ...value, name: 'sticky' } : value;
}

/** One event to a line. */
export function writeHistory(
  name: string,
  workflowId: string,
  history: temporal.api.history.v1.IHistory,
): void {
  const events = JSON.parse(historyToJSON(history), anonymous).events.map((event: object) =>
    JSON.stringify(event),
  );
  const text = `{"workflowId":${JSON.stringify(workflowId)},"history":{"events":[\n${events.join(',\n')}\n]}}\n`;
  writeFileSync(join(__dirname, `${name}.json`), text);
}

export function readHistories(): HistoryFile[] {
  return readdirSync(__dirname)
    .filter((file) => file.endsWith('.json'))
    .map((file) => ({ name: file.slice(0, -5), ...JSON.parse(readFileSync(join(__dirname, file), 'utf8')) }));
}
