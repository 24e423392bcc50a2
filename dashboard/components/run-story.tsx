import type { ComponentChildren, VNode } from 'preact';
import type { Reason, Run, Trigger } from '../../sdk/client';
import { count, number } from '../format';
import { href } from '../route';
import { Relative, Time } from './time';

export const TRIGGER_LABELS: Record<Trigger, string> = {
  SCHEDULE: 'Schedule',
  JOB: 'Job',
  MANUAL: 'Manual',
  BACKFILL: 'Backfill',
  RETRY: 'Retry',
};

export function ownerOf(run: { scheduleId?: string; jobId?: string }): string {
  return run.scheduleId ?? run.jobId ?? '';
}

/** From when it was due to when a worker took it. A backfill or a retry is late on purpose. */
export function lagMsOf({ trigger, dueAt, attempts: [first] }: Run): number | undefined {
  if (!first || trigger === 'BACKFILL' || trigger === 'RETRY') return undefined;
  return Date.parse(first.startedAt) - Date.parse(dueAt);
}

function runLink(id: string | undefined, text: string): ComponentChildren {
  return id ? <a href={href(['runs', id])}>{text}</a> : text;
}

function reasonsOf({ scheduleId = '', blockedBy, state }: Run): Record<Reason, ComponentChildren> {
  const policy = (text: string): VNode => (
    <a href={href(['schedules', scheduleId, 'edit'], { at: 'misfire.window' })}>{text}</a>
  );
  return {
    overlap: <>Did not run: {runLink(blockedBy, 'an earlier run')} was still open.</>,
    replaced:
      state === 'CANCELED' ? (
        <>A newer fire replaced it.</>
      ) : (
        <>
          Did not run: a newer fire took its place while {runLink(blockedBy, 'an earlier run')} was stopping.
        </>
      ),
    outside_window: (
      <>Did not run: the platform reached it later than the {policy('misfire window')} allows.</>
    ),
    superseded: <>Did not run: it was late, and the {policy('misfire policy')} keeps only the newest fire.</>,
    backlog_full: (
      <>
        Did not run: too many fires were waiting behind{' '}
        <a href={href(['runs'], { scheduleId, state: 'QUEUED,RUNNING,RETRYING' })}>open runs</a>.
      </>
    ),
    expired: 'Did not run: no worker took it before it expired.',
    canceled: 'Cancelled on request.',
    schedule_deleted: 'Its schedule was deleted.',
    terminated: 'An operator ended it.',
  };
}

/** Why a run is as it is, with a link to the cause. A plain success needs no words. */
export function storyOf(run: Run): ComponentChildren {
  const { state, reason, attempts, nextAttemptAt, queue } = run;
  const last = attempts.at(-1);
  if (reason) return reasonsOf(run)[reason];
  if (state === 'QUEUED')
    return (
      <>
        Waiting for a worker on <a href={href([])}>queue {queue}</a>.
      </>
    );
  if (state === 'SCHEDULED')
    return (
      <>
        Due <Relative at={run.dueAt} />
      </>
    );
  if (state === 'RUNNING') return `Attempt ${last?.number} on ${last?.worker}`;
  if (nextAttemptAt)
    return (
      <>
        Next attempt <Relative at={nextAttemptAt} />. {last?.error?.message}
      </>
    );
  if (state === 'SUCCEEDED') return attempts.length > 1 && `After ${count(attempts.length, 'attempt')}`;
  return last?.error?.message;
}

export function coverageOf({ covers }: Run): ComponentChildren {
  return (
    covers && (
      <>
        Stands for {number(covers.count)} fires since <Time at={covers.firstAt} />
      </>
    )
  );
}
