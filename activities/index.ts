import type { Client } from '@temporalio/client';
import type { Stamp } from '../domain/hand-off';
import type { Log } from '../temporal-config/log';
import { readRunHistory } from '../temporal-config/run-history';
import { decideScheduleWith } from './decide-schedule';

export interface Activities {
  decideSchedule: ReturnType<typeof decideScheduleWith>;
  /** When, and to whom, a run's last delivery went. A timeout with no heartbeat does not say. */
  lastStarted(runId: string): Promise<Stamp | undefined>;
}

export function createActivities({ client }: { client: Client; log: Log }): Activities {
  return {
    decideSchedule: decideScheduleWith(client),
    lastStarted: async (runId) => (await readRunHistory(client, runId)).lastStarted,
  };
}
