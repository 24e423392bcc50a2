import type { VNode } from 'preact';
import type { Audit, RunState } from '../../sdk/client';
import { Loaded } from '../components/loaded';
import { Card, Notice } from '../components/page';
import { RUN_LOOKS, State } from '../components/state';
import { Time } from '../components/time';
import { count, DAY_MS, instantAgo, number } from '../format';
import { PACE_MS, useLive } from '../live';
import { filterBy, href, route } from '../route';

const RANGES: Record<string, [label: string, ms: number]> = {
  '1h': ['Last hour', DAY_MS / 24],
  '1d': ['Last 24 hours', DAY_MS],
  '7d': ['Last 7 days', 7 * DAY_MS],
  '30d': ['Last 30 days', 30 * DAY_MS],
};
const INSTANTS_SHOWN = 10;
const SHORT_AUDIT_FIRES = 500;

function Findings({ id, audit }: { id: string; audit: Audit }): VNode {
  const { fires, accounted, waiting, unaccounted, states, from, to } = audit;
  if (fires === 0) return <p class="empty">No fire was due in this time.</p>;
  return (
    <div class="stack padded">
      {accounted === fires ? (
        <Notice tone="good">
          Every fire is accounted for: {number(accounted)} of {number(fires)}.
          {waiting > 0 && ` Still waiting their turn: ${number(waiting)}.`}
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
