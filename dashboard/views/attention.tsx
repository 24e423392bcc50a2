import type { ComponentChildren, VNode } from 'preact';
import type { Page, Queue, Run } from '../../sdk/client';
import { Loaded } from '../components/loaded';
import { Card } from '../components/page';
import { ownerOf, storyOf } from '../components/run-story';
import { type Look, RUN_LOOKS, State } from '../components/state';
import { Table } from '../components/table';
import { Relative } from '../components/time';
import { count, DAY_MS, instantAgo, number, span } from '../format';
import { PACE_MS, useLive } from '../live';
import { href } from '../route';

/** Gravest first. Each is asked for by itself, so that a flood of one kind hides no other. */
const TROUBLES = ['FAILED', 'MISSED', 'SKIPPED_OVERLAP'] as const;
const RUNS_READ = 50;
const LONG_WAIT_MS = 60_000;
const ROWS_PER_TROUBLE = 5;

interface Concern {
  look: Look;
  name: string;
  link: string;
  story: ComponentChildren;
  amount?: string;
  when: ComponentChildren;
}

function waiting(queues: Queue[]): Concern[] {
  return queues
    .filter(
      ({ backlog, backlogAgeMs, workers }) =>
        backlog > 0 && (workers.length === 0 || backlogAgeMs > LONG_WAIT_MS),
    )
    .map(({ name, backlog, backlogAgeMs, workers }) => ({
      look: ['Waiting', 'warn', 'dots'],
      name: `Queue ${name}`,
      link: href(['runs'], { queue: name, state: 'QUEUED' }),
      story:
        workers.length === 0
          ? 'No worker is taking runs from this queue.'
          : 'Its workers have not kept up for over a minute.',
      amount: `${count(backlog, 'run')} due now or soon`,
      when: `for ${span(backlogAgeMs, 1)}`,
    }));
}

/** One line for a schedule, or for the jobs of one handler, with its latest run. */
function troubles(page: Page<Run>): Concern[] {
  const items = page.items.filter(({ endedAt = '' }) => endedAt > instantAgo(DAY_MS));
  const hasMore = page.nextCursor !== null && items.length === page.items.length;
  const groupOf = ({ scheduleId, handler }: Run): string => scheduleId ?? `~${handler}`;
  return [...new Set(items.map(groupOf))].slice(0, ROWS_PER_TROUBLE).map((group) => {
    const runs = items.filter((run) => groupOf(run) === group);
    const latest = runs[0]!;
    const total = runs.reduce((sum, { covers }) => sum + (covers?.count ?? 1), 0);
    return {
      look: RUN_LOOKS[latest.state],
      name: ownerOf(latest),
      link: href(['runs', latest.id]),
      story: storyOf(latest),
      amount:
        total > 1
          ? `${number(total)}${hasMore ? '+' : ''} ${latest.scheduleId ? 'times' : `${latest.handler} jobs`}`
          : undefined,
      when: <Relative at={latest.endedAt ?? latest.scheduledAt} />,
    };
  });
}

function Concerns({ rows }: { rows: Concern[] }): VNode {
  return (
    <Table
      rows={rows}
      keyOf={({ link }) => link}
      empty={<State look={['Nothing has failed, been missed or been kept waiting', 'good', 'check']} />}
      columns={[
        { title: 'State', isTight: true, cell: ({ look }) => <State look={look} /> },
        {
          title: 'What happened',
          cell: ({ name, link, amount, story }) => (
            <>
              <a class="name" href={link}>
                {name}
              </a>{' '}
              {amount && <span class="tag">{amount}</span>}
              <div class="muted clamped">{story}</div>
            </>
          ),
        },
        { title: 'When', isTight: true, cell: ({ when }) => <span class="muted">{when}</span> },
      ]}
    />
  );
}

export function Attention({ queues }: { queues?: Queue[] }): VNode {
  const live = useLive(
    (client) => Promise.all(TROUBLES.map((state) => client.runs.page({ state, limit: RUNS_READ }))),
    null,
    PACE_MS.summary,
  );
  const rows = live.data && [...waiting(queues ?? []), ...live.data.flatMap(troubles)];
  // All is not known to be well until the queues have answered too.
  const data = rows?.length || queues ? rows : undefined;
  const aside = (
    <>
      Last 24 hours · <a href={href(['runs'], { state: TROUBLES.join() })}>See all</a>
    </>
  );
  return (
    <Card title="Needs attention" aside={aside}>
      <Loaded live={{ ...live, data }}>{(concerns) => <Concerns rows={concerns} />}</Loaded>
    </Card>
  );
}
