import type { Case } from '../bench-case';
import { residentMb } from '../cost';
import { inParallel, ok, range, sleepUntil, timed, timings, wholeSecondIn } from '../load';
import { Handler, percentile, tally } from '../receipts';
import { withRig } from '../rig';

const PREVIEW = { cron: '30 2 * * MON-FRI', timezone: 'America/New_York', count: 1000 };
const REFUSED = [
  { cron: '0 25 * * *', timezone: 'UTC' },
  { cron: '0 0 30 2 *', timezone: 'UTC' },
  { cron: '0 2 * * *', timezone: 'America/New_Yrok' },
  { every: '1h', payload: 'x'.repeat(70_000) },
];

export const basics: Case = ({ report }) =>
  withRig('neverlost', async ({ stack, tenant, side, pids, settled }) => {
    const handler = await Handler.start(stack, tenant.key);
    const startAt = wholeSecondIn(3000);
    const ids = range(10).map((index) => `idle-${index}`);
    await inParallel(range(10), (index) =>
      side.saveSchedule(`idle-${index}`, { at: startAt + index * 200, everyMs: 2000 }),
    );
    await sleepUntil(startAt + 20_000);
    const idle = tally(await handler.collect(100, ({ scheduledAt }) => scheduledAt < startAt + 20_000), 100);
    await inParallel(ids, (id) => ok(tenant.delete(`/v1/schedules/${id}`)));
    report.value('Idle system: p99 lag, ms', idle.p99Ms, { atMost: 250 });
    report.faults('Idle system', idle);

    const previews = await timings(10, () => ok(tenant.post('/v1/preview', PREVIEW)));
    report.value('Preview of 1,000 fires: slowest of ten, ms', percentile(previews, 1), { atMost: 150 });
    const refusals = await timings(20, async (index) => {
      const { status } = await tenant.put('/v1/schedules/bad', {
        handler: 'work',
        ...REFUSED[index % REFUSED.length],
      });
      if (status < 400 || status >= 500) throw new Error(`Bad input was answered ${status}`);
    });
    report.value('Refusing bad input: slowest of twenty, ms', percentile(refusals, 1), { atMost: 100 });

    await inParallel(range(1000), (index) =>
      side.saveSchedule(`daily-${index}`, { at: Date.now() - 3_600_000 }),
    );
    await settled();
    report.value('Memory of server and platform with 1,000 schedules, MB', residentMb(pids()), {
      atMost: 1000,
    });
    await stack.killAll();
    report.value('Warm start of both, with those schedules, ms', await timed(() => stack.startAll()), {
      atMost: 10_000,
    });
  });
