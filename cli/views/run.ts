import type { Run } from '../../sdk/client';
import { counted, type Line } from '../terminal/output';
import { type Columns, details, shortened } from '../terminal/table';
import { elapsed, localTime } from '../terminal/time';
import { stateSpan } from './state';
import type { Zones } from './zones';

const MAX_DETAIL_LENGTH = 60;
const STATE_WIDTH = 'SKIPPED_OVERLAP'.length;

function took({ attempts, endedAt }: Run): string | undefined {
  return attempts[0] && endedAt && elapsed(attempts[0].startedAt, endedAt);
}

/** Why the run is as it is, in a few words. */
function detailOf({ state, attempts, reason, covers }: Run): string {
  const error = state === 'SUCCEEDED' ? undefined : attempts.at(-1)?.error?.message;
  return [
    covers && counted(covers.count, 'fire'),
    attempts.length > 1 && `attempt ${attempts.length}`,
    reason ?? (error && shortened(error, MAX_DETAIL_LENGTH)),
  ]
    .filter(Boolean)
    .join(', ');
}

/** A run's id names its tenant and its schedule or job, so they need no column. */
export function runColumns(zones?: Zones): Columns<Run> {
  return {
    STATE: (run) => stateSpan(run.state),
    SCHEDULED: (run) => localTime(run.scheduledAt, zones?.of(run)),
    TOOK: took,
    RUN: (run) => run.id,
    DETAIL: detailOf,
  };
}

export const jobColumns: Columns<Run> = {
  JOB: (run) => run.jobId,
  STATE: (run) => stateSpan(run.state),
  DUE: (run) => localTime(run.dueAt),
  HANDLER: (run) => run.handler,
  TOOK: took,
  DETAIL: detailOf,
};

/** One line of a followed stream. */
export function runLine(run: Run, timezone?: string): Line {
  const rest = [localTime(run.scheduledAt, timezone), run.id, took(run), detailOf(run)].filter(Boolean);
  return [stateSpan(run.state, STATE_WIDTH), `  ${rest.join('  ')}`];
}

export function runDetails(run: Run, timezone?: string): Line[] {
  const time = (instant?: string): string | undefined => instant && localTime(instant, timezone);
  const attempts = run.attempts.flatMap(({ number, startedAt, endedAt, worker, error }) => [
    `${number}. ${time(startedAt)} on ${worker}, ${endedAt ? `took ${elapsed(startedAt, endedAt)}` : 'running'}`,
    ...(error?.message.split('\n') ?? []).map((line) => ({ text: `   ${line}`, style: 'red' as const })),
  ]);
  return details({
    Run: run.id,
    State: stateSpan(run.state),
    Reason: run.reason,
    'Blocked by': run.blockedBy,
    Schedule: run.scheduleId,
    Job: run.jobId,
    Trigger: run.trigger,
    'Retry of': run.retryOf,
    Handler: `${run.handler}, on queue ${run.queue}`,
    Scheduled: time(run.scheduledAt),
    Covers: run.covers && `${counted(run.covers.count, 'fire')} from ${time(run.covers.firstAt)}`,
    Ended: time(run.endedAt),
    'Next attempt': time(run.nextAttemptAt),
    Attempts: attempts,
    Payload: JSON.stringify(run.payload),
    Result: JSON.stringify(run.result),
    Note: run.note,
  });
}
