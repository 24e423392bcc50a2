import type { Client } from '@temporalio/client';
import type { EndedRunFacts } from '../domain/alert/finding';
import type { Stamp } from '../domain/hand-off';
import { readRunHistory } from '../temporal-config/run-history';
import { AlertRaiser } from './alert-raiser';
import { decideScheduleWith } from './decide-schedule';
import { postAlertWith, type WebhookOptions } from './post-alert';
import type { Thresholds } from './watchdog/patrol';
import { sweepWith } from './watchdog/sweep';

export interface Activities {
  decideSchedule: ReturnType<typeof decideScheduleWith>;
  /** When, and to whom, a run's last delivery went. A timeout with no heartbeat does not say. */
  lastStarted(runId: string): Promise<Stamp | undefined>;
  raiseForRun(run: EndedRunFacts): Promise<void>;
  postAlert: ReturnType<typeof postAlertWith>;
  sweep: ReturnType<typeof sweepWith>;
}

export function createActivities(options: { client: Client } & WebhookOptions & Thresholds): Activities {
  const { client, log } = options;
  const alerts = new AlertRaiser(client, log);
  return {
    decideSchedule: decideScheduleWith(client),
    lastStarted: async (runId) => (await readRunHistory(client, runId)).lastStarted,
    raiseForRun: (run) => alerts.raiseForRun(run),
    postAlert: postAlertWith(options),
    sweep: sweepWith({ ...options, alerts }),
  };
}
