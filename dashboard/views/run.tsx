import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Run } from '../../sdk/client';
import { announce, useIdempotencyKey } from '../action';
import { Dialog } from '../components/form';
import { Unread } from '../components/loaded';
import { Card, Facts, Heading, Json, Notice } from '../components/page';
import { coverageOf, lagMsOf, ownerOf, storyOf, TRIGGER_LABELS } from '../components/run-story';
import { RUN_LOOKS, State } from '../components/state';
import { Elapsed, Relative, Time } from '../components/time';
import { count, span } from '../format';
import { PACE_MS, useLive } from '../live';
import { go, href } from '../route';
import { call } from '../session';

interface Props {
  run: Run;
  onClose: () => void;
}

function Retry({ run, onClose }: Props): VNode {
  const key = useIdempotencyKey();
  const write = async (): Promise<void> =>
    go(['runs', (await call((client) => client.runs.retry(run.id, key))).id]);
  return (
    <Dialog title="Retry this run?" confirm="Retry run" write={write} onClose={onClose}>
      <p>This makes a new run, with the same scheduled time and idempotency key.</p>
    </Dialog>
  );
}

function Cancel({ run, onClose }: Props): VNode {
  async function write(): Promise<void> {
    const { state } = await call((client) => client.runs.cancel(run.id));
    announce(state === 'CANCELED' ? 'The run is cancelled.' : 'Its worker is being told to stop.');
  }
  return (
    <Dialog title="Cancel this run?" confirm="Cancel run" isDangerous write={write} onClose={onClose}>
      <p>No further attempt will start. If one is running, its worker is told to stop.</p>
    </Dialog>
  );
}

function Attempt({ attempt, run }: { attempt: Run['attempts'][number]; run: Run }): VNode {
  const { number, startedAt, endedAt, worker, error, deliveries } = attempt;
  const isCanceled = run.state === 'CANCELED' && !error;
  const state = !endedAt ? 'RUNNING' : isCanceled ? 'CANCELED' : error ? 'FAILED' : 'SUCCEEDED';
  return (
    <li class="block">
      <div class="row">
        <h3>Attempt {number}</h3>
        <State look={RUN_LOOKS[state]} />
      </div>
      <p class="small muted">
        <Time at={startedAt} /> · <Elapsed from={startedAt} to={endedAt} /> on <code>{worker}</code>
        {deliveries && ` · delivered ${count(deliveries, 'time')}`}
      </p>
      {error && <pre>{error.type ? `${error.type}: ${error.message}` : error.message}</pre>}
      {error?.stack && (
        <details>
          <summary class="small muted">Stack trace</summary>
          <pre>{error.stack}</pre>
        </details>
      )}
    </li>
  );
}

function Details({ run }: { run: Run }): VNode {
  const { scheduleId, jobId, queue, retryOf } = run;
  const time = (at?: string): VNode | undefined => (at ? <Time at={at} /> : undefined);
  const lagMs = lagMsOf(run);
  return (
    <Card title="Details">
      <Facts
        of={{
          Schedule: scheduleId && <a href={href(['schedules', scheduleId])}>{scheduleId}</a>,
          Job: jobId && <a href={href(['runs'], { jobId })}>{jobId}</a>,
          Trigger: retryOf ? (
            <>
              Retry of <a href={href(['runs', retryOf])}>an earlier run</a>
            </>
          ) : (
            TRIGGER_LABELS[run.trigger]
          ),
          Handler: <code>{run.handler}</code>,
          Queue: <a href={href(['runs'], { queue })}>{queue}</a>,
          'Scheduled for': time(run.scheduledAt),
          Due: run.dueAt !== run.scheduledAt && time(run.dueAt),
          Queued: time(run.queuedAt),
          Lag: lagMs !== undefined && span(lagMs),
          Ended: time(run.endedAt),
          Fires: coverageOf(run),
          'Run id': <code>{run.id}</code>,
          'Idempotency key': <code>{run.idempotencyKey}</code>,
        }}
      />
    </Card>
  );
}

/** A job may be replaced or fall due at any time, but a run that has ended never changes. */
function paceOf(run?: Run): number {
  if (run?.endedAt) return PACE_MS.once;
  return !run || Date.parse(run.dueAt) - Date.now() > PACE_MS.list ? PACE_MS.list : PACE_MS.item;
}

export function RunView({ id, from }: { id: string; from: 'runs' | 'jobs' }): VNode {
  const live = useLive((client) => client[from].get(id), id, paceOf);
  const [asking, setAsking] = useState<'retry' | 'cancel'>();
  const run = live.data;
  if (!run)
    return (
      <Unread
        title={id}
        live={live}
        ifMissing="Nothing has this id. It may be older than the history that is kept."
      />
    );

  const look = RUN_LOOKS[run.state];
  const story = run.state !== 'SUCCEEDED' && storyOf(run);
  const close = (): void => setAsking(undefined);
  return (
    <>
      <Heading
        title={ownerOf(run)}
        parent={from === 'runs' ? ['Runs', ['runs']] : ['Jobs', ['jobs']]}
        badge={<State look={look} />}
        about={
          <>
            Scheduled for <Time at={run.scheduledAt} />, <Relative at={run.scheduledAt} />
          </>
        }
      >
        {!run.endedAt && (
          <button class="danger" onClick={() => setAsking('cancel')}>
            Cancel
          </button>
        )}
        {run.endedAt && run.state !== 'SUCCEEDED' && (
          <button class="primary" onClick={() => setAsking('retry')}>
            Retry
          </button>
        )}
      </Heading>
      {asking === 'retry' && <Retry run={run} onClose={close} />}
      {asking === 'cancel' && <Cancel run={run} onClose={close} />}
      {story && <Notice tone={look[1]}>{story}</Notice>}
      {run.note && <Notice tone="warn">{run.note}</Notice>}
      <div class="columns">
        <div class="stack">
          <Card title="Attempts">
            {run.attempts.length === 0 ? (
              <p class="empty">
                {run.endedAt ? 'It never reached a worker.' : 'No worker has taken it yet.'}
              </p>
            ) : (
              <ol class="entries">
                {run.attempts.toReversed().map((attempt) => (
                  <Attempt key={attempt.number} attempt={attempt} run={run} />
                ))}
              </ol>
            )}
          </Card>
          <Json title="Result" value={run.result} />
          <Json title="Payload" value={run.payload} />
        </div>
        <Details run={run} />
      </div>
    </>
  );
}
