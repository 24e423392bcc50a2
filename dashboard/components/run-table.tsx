import type { ComponentChildren, VNode } from 'preact';
import type { Page, Run } from '../../sdk/client';
import { span } from '../format';
import { href } from '../route';
import { coverageOf, lagMsOf, ownerOf, storyOf, TRIGGER_LABELS } from './run-story';
import { RUN_LOOKS, State } from './state';
import { Pager, Table } from './table';
import { Elapsed, Time } from './time';

function details(run: Run): VNode | false {
  const [story, coverage] = [storyOf(run), coverageOf(run)];
  const tag = run.trigger !== 'SCHEDULE' && run.trigger !== 'JOB' && TRIGGER_LABELS[run.trigger];
  return (
    Boolean(story || coverage || tag) && (
      <>
        <div class="clamped">
          {tag && <span class="tag">{tag}</span>} {story}
        </div>
        {coverage && <div class="small muted">{coverage}</div>}
      </>
    )
  );
}

function lag(run: Run): string | undefined {
  const lagMs = lagMsOf(run);
  return lagMs === undefined ? undefined : span(lagMs);
}

function duration({ attempts }: Run): VNode | undefined {
  const last = attempts.at(-1);
  return last && <Elapsed from={last.startedAt} to={last.endedAt} />;
}

/** With no `ownerTitle`, the runs are one schedule's, and go by their time. */
export function RunTable(props: { page: Page<Run>; ownerTitle?: string; empty: ComponentChildren }): VNode {
  const { page, ownerTitle, empty } = props;
  const link = (run: Run, text: ComponentChildren): VNode => (
    <a class="name" href={href(['runs', run.id])}>
      {text}
    </a>
  );
  return (
    <>
      <Table
        rows={page.items}
        keyOf={({ id }) => id}
        empty={page.nextCursor ? 'Nothing on this page matches. The next may.' : empty}
        columns={[
          ownerTitle !== undefined && {
            title: ownerTitle,
            isName: true,
            cell: (run) => link(run, ownerOf(run)),
          },
          { title: 'State', isTight: true, cell: ({ state }) => <State look={RUN_LOOKS[state]} /> },
          {
            title: 'Scheduled for',
            isTight: true,
            cell: (run) =>
              ownerTitle ? <Time at={run.scheduledAt} /> : link(run, <Time at={run.scheduledAt} />),
          },
          { title: 'What happened', cell: details },
          { title: 'Lag', isTight: true, isLabelled: true, cell: lag },
          { title: 'Took', isTight: true, isLabelled: true, cell: duration },
        ]}
      />
      <Pager nextCursor={page.nextCursor} />
    </>
  );
}
