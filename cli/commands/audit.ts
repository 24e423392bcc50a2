import type { Command } from 'commander';
import type { Audit } from '../../sdk/client';
import { type ApiOptions, connect } from '../connect';
import { EXIT } from '../exit';
import { counted, type Line, show, styled } from '../terminal/output';
import { withProgress } from '../terminal/progress';
import { details } from '../terminal/table';
import { localTime } from '../terminal/time';
import { Zones } from '../views/zones';
import { PAST_HELP, type Range, rangeOf } from './arguments';
import { defineCall } from './define';

function auditDetails(id: string, audit: Audit, timezone?: string): Line[] {
  const time = (instant: string): string => localTime(instant, timezone);
  const missing = audit.fires - audit.accounted;
  const verdict =
    missing === 0
      ? styled('green', audit.fires === 0 ? 'No fire falls in this range.' : 'Every fire is accounted for.')
      : styled(
          'red',
          `No record of ${counted(missing, 'fire')}. To run them, see "neverlost backfill --help".`,
        );
  const summary = details({
    Schedule: id,
    Range: `${time(audit.from)} to ${time(audit.to)}`,
    'Known since': time(audit.reachesBackTo),
    Fires: String(audit.fires),
    Accounted: String(audit.accounted),
    ...(audit.waiting > 0 && { 'Waiting their turn': String(audit.waiting) }),
    'By state': Object.entries(audit.states).flatMap(([state, count]) => (count ? `${count} ${state}` : [])),
    Unaccounted: audit.unaccounted.map((fire) => `${time(fire)}  ${fire}`),
  });
  return [...summary, '', verdict];
}

export function register(program: Command): void {
  defineCall(
    program,
    'audit <schedule>',
    `check that every fire has a record; exits ${EXIT.finding} if one has none`,
    ['audit nightly --from 7d', 'audit nightly --from 2027-01-01T00:00:00Z --to 2027-02-01T00:00:00Z --json'],
  )
    .option('--from <time>', PAST_HELP)
    .option('--to <time>', 'the end, excluded (default: now)')
    .action(async (scheduleId: string, options: ApiOptions & Range) => {
      const client = connect(options);
      const range = rangeOf(options);
      const [audit, zones] = await withProgress('Auditing', () =>
        Promise.all([client.schedules.audit(scheduleId, range), new Zones(client).load([{ scheduleId }])]),
      );
      show(options, audit, () => auditDetails(scheduleId, audit, zones.of({ scheduleId })));
      if (audit.accounted < audit.fires) process.exitCode = EXIT.finding;
    });
}
