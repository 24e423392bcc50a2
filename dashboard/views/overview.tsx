import type { VNode } from 'preact';
import type { NeverlostClient, OwnTenant, Page, Queue, Schedule, Usage } from '../../sdk/client';
import { Loaded } from '../components/loaded';
import { Card, Heading, Notice } from '../components/page';
import { State } from '../components/state';
import { Table } from '../components/table';
import { Countdown } from '../components/time';
import { count, number, span } from '../format';
import { PACE_MS, useLive } from '../live';
import { href } from '../route';
import { Attention } from './attention';
import { FirstJob } from './first-job';
import { NewScheduleLink } from './schedules';

/** The API cannot sort by next fire, so the soonest are picked from this many. */
const SCHEDULES_READ = 100;
const FIRES_SHOWN = 6;
const NEARLY_FULL = 0.8;
const QUOTA_LABELS: Record<keyof Usage, string> = {
  activeSchedules: 'Active schedules',
  subMinuteSchedules: 'Sub-minute schedules',
  pendingJobs: 'Pending jobs',
};

function NextFires({ items, nextCursor }: Page<Schedule>): VNode {
  const soonest = items
    .flatMap(({ id, nextFireAt }) => (nextFireAt ? [{ id, at: nextFireAt }] : []))
    .sort((a, b) => a.at.localeCompare(b.at))
    .slice(0, FIRES_SHOWN);
  if (soonest.length === 0) return <p class="empty">No schedule has a fire ahead.</p>;
  return (
    <ol class="entries">
      {soonest.map(({ id, at }) => (
        <li key={id}>
          <a class="name" href={href(['schedules', id])}>
            {id}
          </a>
          <span class="muted">
            <Countdown to={at} />
          </span>
        </li>
      ))}
      {nextCursor && <li class="small muted">Among the first {SCHEDULES_READ} active schedules.</li>}
    </ol>
  );
}

function Quotas({ usage, quotas }: OwnTenant): VNode {
  return (
    <div class="stack padded">
      {(Object.keys(QUOTA_LABELS) as Array<keyof Usage>).map((name) => {
        const share = Math.min(1, usage[name] / quotas[name] || 0);
        return (
          <div class={share < NEARLY_FULL ? 'busy' : 'warn'}>
            <div class="row between">
              {QUOTA_LABELS[name]}
              <span class="muted">
                {share >= NEARLY_FULL && (
                  <strong class="toned">{share === 1 ? 'Full: ' : 'Nearly full: '}</strong>
                )}
                {number(usage[name])} of {number(quotas[name])}
              </span>
            </div>
            <div class="meter">
              <div style={{ width: `max(${100 * share}%, ${share && 3}px)` }} />
            </div>
          </div>
        );
      })}
      <p class="small muted">
        Up to {number(quotas.dispatchPerSecond)} runs start each second, in bursts of{' '}
        {number(quotas.dispatchBurst)}. The rest wait.
      </p>
    </div>
  );
}

function workersOf({ workers, backlog }: Queue): VNode {
  if (workers.length === 0)
    return <State look={backlog > 0 ? ['No worker', 'bad', 'bang'] : ['No worker', 'calm', 'dash']} />;
  return (
    <div class="clamped">
      <State look={[count(workers.length, 'worker'), 'good', 'check']} />{' '}
      <span class="small muted">{workers.map(({ identity }) => identity).join(', ')}</span>
    </div>
  );
}

function Queues({ items }: Page<Queue>): VNode {
  return (
    <Table
      rows={items}
      keyOf={({ name }) => name}
      empty="No queues."
      columns={[
        {
          title: 'Queue',
          isName: true,
          cell: ({ name }) => (
            <a class="name" href={href(['runs'], { queue: name })}>
              {name}
            </a>
          ),
        },
        { title: 'Workers', cell: workersOf },
        { title: 'Backlog', isTight: true, isLabelled: true, cell: ({ backlog }) => number(backlog) },
        {
          title: 'Longest wait',
          isTight: true,
          isLabelled: true,
          cell: ({ backlog, backlogAgeMs }) => backlog > 0 && span(backlogAgeMs),
        },
      ]}
    />
  );
}

async function isEmptyAccount(client: NeverlostClient): Promise<boolean> {
  const hasSchedules = (await client.schedules.page({ limit: 1 })).items.length > 0;
  return !hasSchedules && (await client.runs.page({ limit: 1 })).items.length === 0;
}

export function Overview(): VNode {
  const tenant = useLive((client) => client.tenant.get(), null, PACE_MS.summary);
  const queues = useLive((client) => client.queues.page(), null, PACE_MS.summary);
  const active = useLive(
    (client) => client.schedules.page({ status: 'ACTIVE', limit: SCHEDULES_READ }),
    null,
    PACE_MS.summary,
  );
  const isEmpty = useLive(isEmptyAccount, null, (wasEmpty) =>
    wasEmpty === false ? PACE_MS.once : PACE_MS.list,
  );
  return (
    <>
      <Heading title="Overview">
        <NewScheduleLink />
      </Heading>
      {tenant.data?.suspended && (
        <Notice tone="warn">
          <strong>This tenant is suspended.</strong> Runs are held, and none is dropped. Ask your operator.
        </Notice>
      )}
      <div class="columns">
        <div class="stack">
          {isEmpty.data ? <FirstJob /> : <Attention queues={queues.data?.items} />}
          <Card title="Queues">
            <Loaded live={queues}>{(page) => <Queues {...page} />}</Loaded>
          </Card>
        </div>
        <div class="stack">
          <Card title="Next fires" aside={<a href={href(['schedules'])}>All schedules</a>}>
            <Loaded live={active}>{(page) => <NextFires {...page} />}</Loaded>
          </Card>
          <Card title="Quotas">
            <Loaded live={tenant}>{(data) => <Quotas {...data} />}</Loaded>
          </Card>
        </div>
      </div>
    </>
  );
}
