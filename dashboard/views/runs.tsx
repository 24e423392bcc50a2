import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { JobQuery, RunQuery } from '../../sdk/client';
import { Field } from '../components/field';
import { Filter } from '../components/filter';
import { Loaded } from '../components/loaded';
import { Heading } from '../components/page';
import { TRIGGER_LABELS } from '../components/run-story';
import { RunTable } from '../components/run-table';
import { labelsOf, RUN_LOOKS } from '../components/state';
import { PAGE_SIZE } from '../components/table';
import { PACE_MS, useLive } from '../live';
import { go, type Query } from '../route';

const STATES = {
  'QUEUED,RUNNING,RETRYING': 'Under way',
  'FAILED,MISSED,SKIPPED_OVERLAP': 'Failed, missed or skipped',
  ...labelsOf(RUN_LOOKS),
};

function SharedFilters(): VNode {
  return (
    <>
      <Filter name="state" label="State" options={STATES} />
      <Filter name="queue" label="Queue" />
      <Filter name="from" label="Scheduled from" type="instant" />
      <Filter name="to" label="Scheduled before" type="instant" />
    </>
  );
}

function emptyText(things: string, query: Query): string {
  return Object.keys(query).length > 0 ? `No ${things} match these filters.` : `No ${things} yet.`;
}

export function Runs({ query }: { query: Query }): VNode {
  const { scheduleId, jobId, trigger, state, queue, from, to, cursor } = query;
  const asked = { scheduleId, jobId, trigger, state, queue, from, to, cursor, limit: PAGE_SIZE } as RunQuery;
  const live = useLive((client) => client.runs.page(asked), asked, PACE_MS.list);
  return (
    <>
      <Heading title="Runs" about="Open runs first, then the most recently ended." />
      <div class="filters" role="search">
        {jobId ? (
          <Filter key="job" name="jobId" label="Job id" />
        ) : (
          <Filter key="schedule" name="scheduleId" label="Schedule id" />
        )}
        <Filter name="trigger" label="Trigger" options={TRIGGER_LABELS} />
        <SharedFilters />
      </div>
      <div class="card">
        <Loaded live={live}>
          {(page) => <RunTable page={page} ownerTitle="Schedule or job" empty={emptyText('runs', query)} />}
        </Loaded>
      </div>
    </>
  );
}

export function Jobs({ query }: { query: Query }): VNode {
  const { state, queue, from, to, cursor } = query;
  const asked = { state, queue, from, to, cursor, limit: PAGE_SIZE } as JobQuery;
  const live = useLive((client) => client.jobs.page(asked), asked, PACE_MS.list);
  const [id, setId] = useState('');
  const open = (event: Event): void => {
    event.preventDefault();
    if (id.trim()) go(['jobs', encodeURIComponent(id.trim())]);
  };
  return (
    <>
      <Heading title="Jobs" about="One-offs, each due at one instant." />
      <div class="filters" role="search">
        <form onSubmit={open}>
          <Field name="id" label="Go to job" placeholder="Its id, then Enter" value={id} onChange={setId} />
        </form>
        <SharedFilters />
      </div>
      <div class="card">
        <Loaded live={live}>
          {(page) => <RunTable page={page} ownerTitle="Job" empty={emptyText('jobs', query)} />}
        </Loaded>
      </div>
    </>
  );
}
