import type { Client } from '@temporalio/client';
import { defaultPayloadConverter, type Payload } from '@temporalio/common';
import type { Report, Stamp } from '../domain/hand-off';
import type { RunInput } from '../domain/run/input';
import { epochMs } from './timestamp';

/** What only a run's history holds. Reading it needs no worker. */
export interface RunHistory {
  input: RunInput;
  result?: unknown;
  /** The last delivery that has ended: history shows a start only together with its end. */
  lastStarted?: Stamp;
}

export function firstOf<T>(payloads: { payloads?: Payload[] | null } | null | undefined): T | undefined {
  const [payload] = payloads?.payloads ?? [];
  return payload && defaultPayloadConverter.fromPayload<T>(payload);
}

export async function readRunHistory(client: Client, runId: string): Promise<RunHistory> {
  const events = (await client.workflow.getHandle(runId).fetchHistory()).events ?? [];
  const completed = events.findLast((event) => event.activityTaskCompletedEventAttributes);
  const started = events.findLast((event) => event.activityTaskStartedEventAttributes);
  return {
    input: firstOf<RunInput>(events[0]?.workflowExecutionStartedEventAttributes?.input) as RunInput,
    result: firstOf<Report>(completed?.activityTaskCompletedEventAttributes?.result)?.result,
    lastStarted: started && {
      startedAt: epochMs(started.eventTime),
      worker: started.activityTaskStartedEventAttributes?.identity ?? '',
    },
  };
}
