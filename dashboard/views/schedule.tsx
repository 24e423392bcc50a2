import type { VNode } from 'preact';
import type { Schedule } from '../../sdk/client';
import { Loaded, Unread } from '../components/loaded';
import { Card, Facts, Heading, Json, Notice } from '../components/page';
import { RunTable } from '../components/run-table';
import { Outcomes, SCHEDULE_LOOKS, State } from '../components/state';
import { PAGE_SIZE } from '../components/table';
import { Relative, Time } from '../components/time';
import { MISFIRES, OVERLAPS } from '../editor/policies';
import { count, number } from '../format';
import { PACE_MS, useLive } from '../live';
import { href, type Query } from '../route';
import { ScheduleActions } from './schedule-actions';
import { AuditCard } from './schedule-audit';
import { Backfills } from './schedule-backfills';
import { Charts } from './schedule-charts';
import { Labels, NextFire } from './schedules';

function Definition({ schedule }: { schedule: Schedule }): VNode {
  const { cron, every, queue, retry, misfire, startAt, endAt, maxRuns, labels } = schedule;
  return (
    <Card title="Definition">
      <Facts
        of={{
          Cron: cron && <code>{cron}</code>,
          Every: every,
          Zone: schedule.timezone,
          Starts: startAt && <Time at={startAt} />,
          Ends: endAt && <Time at={endAt} />,
          'At most': maxRuns && count(maxRuns, 'run'),
          Skips: schedule.skipDates?.join(', '),
          Spread: schedule.spread,
          Handler: <code>{schedule.handler}</code>,
          Queue: <a href={href(['runs'], { queue })}>{queue}</a>,
          Overlap: OVERLAPS[schedule.overlap][0],
          'If late': `${MISFIRES[misfire.policy][0]}, within ${misfire.window}`,
          Attempts:
            retry.maxAttempts === 1 ? '1' : `${retry.maxAttempts}, first retry after ${retry.initialBackoff}`,
          Timeout: `${schedule.timeout}, heartbeat ${schedule.heartbeatTimeout}`,
          Labels: Object.keys(labels).length > 0 && <Labels labels={labels} />,
          Changed: <Time at={schedule.updatedAt} />,
        }}
      />
    </Card>
  );
}

export function ScheduleView({ id, query: { cursor } }: { id: string; query: Query }): VNode {
  const live = useLive((client) => client.schedules.get(id), id, PACE_MS.list);
  const runs = useLive(
    (client) => client.runs.page({ scheduleId: id, cursor, limit: PAGE_SIZE }),
    cursor,
    PACE_MS.list,
  );
  const schedule = live.data;
  const history = href(['runs'], { scheduleId: id });
  if (!schedule) {
    return (
      <Unread
        title={id}
        live={live}
        ifMissing={
          <>
            There is no such schedule. If it was deleted, <a href={history}>its runs</a> are kept.
          </>
        }
      />
    );
  }

  const { status, pause, owedFires, recentRuns } = schedule;
  return (
    <>
      <Heading
        title={id}
        parent={['Schedules', ['schedules']]}
        badge={<State look={SCHEDULE_LOOKS[status]} />}
        about={schedule.description}
      >
        <ScheduleActions schedule={schedule} />
      </Heading>
      {pause && (
        <Notice tone="warn">
          <strong>
            Paused <Relative at={pause.at} />.
          </strong>{' '}
          {pause.note ?? 'Nothing fires until it is resumed.'}
        </Notice>
      )}
      <Facts
        isLarge
        of={{
          Timing: schedule.timingDescription,
          'Next fire': <NextFire {...schedule} />,
          'Fires waiting their turn': owedFires > 0 && number(owedFires),
          'Recent runs': <Outcomes runs={recentRuns} />,
        }}
      />
      <div class="columns">
        <div class="stack">
          <Backfills id={id} />
          <Charts runs={runs.data?.items ?? []} />
          <Card title="Timeline" aside={<a href={history}>Filter these runs</a>}>
            <Loaded live={runs}>{(page) => <RunTable page={page} empty="No runs yet." />}</Loaded>
          </Card>
        </div>
        <div class="stack">
          <AuditCard id={id} />
          <Definition schedule={schedule} />
          <Json title="Payload" value={schedule.payload} />
        </div>
      </div>
    </>
  );
}
