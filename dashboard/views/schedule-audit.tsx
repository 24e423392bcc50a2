import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Audit, Backfill, NeverlostClient, RunState } from '../../sdk/client';
import { announce } from '../action';
import { Dialog } from '../components/form';
import { Loaded } from '../components/loaded';
import { Card, Notice } from '../components/page';
import { RUN_LOOKS, State } from '../components/state';
import { Time } from '../components/time';
import { count, DAY_MS, instantAgo, number } from '../format';
import { PACE_MS, useLive } from '../live';
import { filterBy, href, route } from '../route';
import { call } from '../session';

const RANGES: Record<string, [label: string, ms: number]> = {
  '1h': ['Last hour', DAY_MS / 24],
  '1d': ['Last 24 hours', DAY_MS],
  '7d': ['Last 7 days', 7 * DAY_MS],
  '30d': ['Last 30 days', 30 * DAY_MS],
};
const INSTANTS_SHOWN = 10;
const SHORT_AUDIT_FIRES = 500;

function Findings({ id, audit }: { id: string; audit: Audit }): VNode {
  const { fires, accounted, unaccounted, states, from, to } = audit;
  if (fires === 0) return <p class="empty">No fire was due in this time.</p>;
  return (
    <div class="stack padded">
      {accounted === fires ? (
        <Notice tone="good">
          Every fire has a record: {number(accounted)} of {number(fires)}.
        </Notice>
      ) : (
        <Notice tone="warn">
          No record yet for {number(fires - accounted)} of {count(fires, 'fire')}:
          <ul>
            {unaccounted.slice(0, INSTANTS_SHOWN).map((at) => (
              <li>
                <Time at={at} />
              </li>
            ))}
          </ul>
        </Notice>
      )}
      <ul class="tally">
        {Object.entries(states)
          .filter(([, total]) => total > 0)
          .sort()
          .map(([state, total]) => (
            <li class="row between">
              <State look={RUN_LOOKS[state as RunState]} />
              <a href={href(['runs'], { scheduleId: id, state, from, to })}>{count(total, 'fire')}</a>
            </li>
          ))}
      </ul>
    </div>
  );
}

export function AuditCard({ id }: { id: string }): VNode {
  const asked = route.value.query.audit ?? '';
  const range = Object.hasOwn(RANGES, asked) ? asked : '1d';
  // An audit reads the whole of its range, so only a short one keeps itself up to date.
  const live = useLive(
    (client) => client.schedules.audit(id, { from: instantAgo(RANGES[range]![1]) }),
    range,
    (audit) => (audit && audit.fires > SHORT_AUDIT_FIRES ? PACE_MS.once : PACE_MS.summary),
  );
  const menu = (
    <select
      aria-label="Range of the audit"
      value={range}
      onChange={({ currentTarget }) => filterBy({ audit: currentTarget.value })}
    >
      {Object.entries(RANGES).map(([value, [label]]) => (
        <option value={value}>{label}</option>
      ))}
    </select>
  );
  return (
    <Card title="Audit" aside={menu}>
      <Loaded live={live}>{(audit) => <Findings id={id} audit={audit} />}</Loaded>
    </Card>
  );
}

async function runningBackfills(client: NeverlostClient, id: string): Promise<Backfill[]> {
  const running = [];
  for await (const backfill of client.backfills.list(id))
    if (backfill.status === 'RUNNING') running.push(backfill);
  return running;
}

export function Backfills({ id }: { id: string }): VNode {
  const { data = [] } = useLive(
    (client) => runningBackfills(client, id),
    id,
    (running) => (running?.length ? PACE_MS.list : PACE_MS.summary),
  );
  const [stopping, setStopping] = useState<string>();
  const stop = async (): Promise<void> => {
    await call((client) => client.backfills.cancel(id, stopping!));
    announce('The backfill is cancelled.');
  };
  return (
    <>
      {data.map((backfill) => (
        <Notice key={backfill.id} tone="busy">
          Backfilling <Time at={backfill.from} /> to <Time at={backfill.to} />: {number(backfill.remaining)}{' '}
          of {count(backfill.count, 'fire')} left, {number(backfill.failed)} failed.{' '}
          <button class="plain" onClick={() => setStopping(backfill.id)}>
            Cancel backfill
          </button>
        </Notice>
      ))}
      {stopping && (
        <Dialog
          title="Cancel this backfill?"
          confirm="Cancel backfill"
          isDangerous
          write={stop}
          onClose={() => setStopping(undefined)}
        >
          <p>The fires that it has not reached will not run.</p>
        </Dialog>
      )}
    </>
  );
}
