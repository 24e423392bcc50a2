import type { VNode } from 'preact';
import type { Schedule, ScheduleQuery } from '../../sdk/client';
import { Filter } from '../components/filter';
import { Icon } from '../components/icon';
import { Loaded } from '../components/loaded';
import { Heading } from '../components/page';
import { labelsOf, Outcomes, SCHEDULE_LOOKS, State } from '../components/state';
import { type Column, PAGE_SIZE, Pager, Table } from '../components/table';
import { Countdown, Time } from '../components/time';
import { PACE_MS, useLive } from '../live';
import { href, NEW_ID, type Query } from '../route';

export function NewScheduleLink(): VNode {
  return (
    <a class="button primary" href={href(['schedules', NEW_ID])}>
      <Icon name="plus" />
      New schedule
    </a>
  );
}

export function Labels({ labels }: Pick<Schedule, 'labels'>): VNode {
  return (
    <span class="tags">
      {Object.entries(labels).map(([name, value]) => (
        <a class="tag" href={href(['schedules'], { label: `${name}=${value}` })}>
          {name}={value}
        </a>
      ))}
    </span>
  );
}

export function NextFire({ nextFireAt, status }: Schedule): VNode {
  if (!nextFireAt) return <span class="muted">{status === 'ACTIVE' ? 'After this run' : 'None'}</span>;
  return (
    <>
      <Countdown to={nextFireAt} />
      <div class="small muted">
        <Time at={nextFireAt} />
      </div>
    </>
  );
}

const COLUMNS: Array<Column<Schedule>> = [
  {
    title: 'Schedule',
    isName: true,
    cell: ({ id, handler, labels }) => (
      <>
        <a class="name" href={href(['schedules', id])}>
          {id}
        </a>
        <div class="row small muted">
          <code>{handler}</code> <Labels labels={labels} />
        </div>
      </>
    ),
  },
  {
    title: 'Timing',
    cell: ({ timingDescription, cron }) => (
      <>
        <div class="clamped">{timingDescription}</div>
        {cron && <code class="muted">{cron}</code>}
      </>
    ),
  },
  { title: 'Status', isTight: true, cell: ({ status }) => <State look={SCHEDULE_LOOKS[status]} /> },
  { title: 'Next fire', isTight: true, isLabelled: true, cell: (schedule) => <NextFire {...schedule} /> },
  { title: 'Recent runs', isTight: true, cell: ({ recentRuns }) => <Outcomes runs={recentRuns} /> },
];

export function Schedules({ query: { search, label, status, cursor } }: { query: Query }): VNode {
  const query = { search, label, status, cursor, limit: PAGE_SIZE } as ScheduleQuery;
  const live = useLive((client) => client.schedules.page(query), query, PACE_MS.list);
  const empty =
    search || label || status
      ? 'No schedule matches. A search takes whole words, or the start of an id.'
      : 'No schedules yet.';
  return (
    <>
      <Heading title="Schedules">
        <NewScheduleLink />
      </Heading>
      <div class="filters" role="search">
        <Filter name="search" label="Search" type="search" placeholder="Id, handler or description" />
        <Filter name="label" label="Label" placeholder="team=billing" />
        <Filter name="status" label="Status" options={labelsOf(SCHEDULE_LOOKS)} />
      </div>
      <div class="card">
        <Loaded live={live}>
          {({ items, nextCursor }) => (
            <>
              <Table rows={items} keyOf={({ id }) => id} columns={COLUMNS} empty={empty} />
              <Pager nextCursor={nextCursor} />
            </>
          )}
        </Loaded>
      </div>
    </>
  );
}
