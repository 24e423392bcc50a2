import { digestOf } from '../../domain/digest';
import { scheduleWorkflowId } from '../../domain/ids';
import { scheduleBodySchema } from '../../domain/schedule-definition';
import { blankState, incarnation } from '../../domain/schedule/incarnation';
import { PLATFORM_QUEUE, WORKFLOW_TYPES } from '../../temporal-config/names';
import { calendarOf } from '../../domain/calendar/calendar';
import { jsonBytes } from '../../domain/payload';
import { scheduleState } from '../../workflows/messages/schedule';
import type { Case } from '../bench-case';
import { warmUp } from '../herd';
import { assertMadeBefore, inParallel, iso, ok, range, sleepUntil, wholeSecondIn } from '../load';
import { Handler, standsFor, type Tally, tally } from '../receipts';
import { withRig } from '../rig';

const MINUTE_MS = 60_000;
const SIZE = 300;

/** Everything is killed after one herd, and started again after two more were due. */
export const outage: Case = ({ report }) =>
  withRig('neverlost', async (rig) => {
    const { stack, tenant, side, settled } = rig;
    const handler = await Handler.start(stack, tenant.key);
    const eachMs = await warmUp(rig, handler, 'schedules');
    // Off the minute, so that the case need not wait for one to begin.
    const firstAt = wholeSecondIn(SIZE * eachMs + 5000);
    await inParallel(range(SIZE), (index) =>
      side.saveSchedule(`s-${index}`, { at: firstAt, everyMs: MINUTE_MS }),
    );
    assertMadeBefore(firstAt);
    const herd = async (minute: number): Promise<Tally> => {
      const at = firstAt + minute * MINUTE_MS;
      await sleepUntil(at);
      // A fire that was merged into a later one is late, not lost.
      const runs = await handler.collect(SIZE, (run) => standsFor(run, at, MINUTE_MS));
      return tally(
        runs.map((run) => ({ ...run, scheduledAt: at })),
        SIZE,
      );
    };
    const before = await herd(0);
    await sleepUntil(Date.now() + 3000);
    await settled();

    await stack.killAll();
    report.progress('down until two fires have been missed');
    const restartAt = firstAt + 2 * MINUTE_MS + 3000;
    await sleepUntil(restartAt);
    await stack.startAll();
    const catchUp = await herd(2);
    const merged = handler
      .receipts()
      .filter((run) =>
        [1, 2].every((minute) => standsFor(run, firstAt + minute * MINUTE_MS, MINUTE_MS)),
      ).length;
    report.faults('Catch-up of 300 schedules', catchUp);
    report.value('Catch-up runs that cover both missed fires', merged, { atLeast: SIZE });
    report.value('Last catch-up run after the restart began, ms', (catchUp.lagsMs.at(-1) ?? NaN) - 3000, {
      atMost: 60_000,
    });
    report.share(
      'Second herd after the outage, beside one before: p99 lag, ms',
      (await herd(4)).p99Ms,
      before.p99Ms,
      { atMost: 1.5 },
    );
  });

const YEAR_MS = 365 * 86_400_000;

/** The real workflow, started from the state that a year's outage would leave, beside a schedule that is on time. */
export const oldCursor: Case = ({ report }) =>
  withRig('neverlost', async ({ stack, tenant, side }) => {
    const handler = await Handler.start(stack, tenant.key);
    await side.saveSchedule('bystander', { at: wholeSecondIn(1000), everyMs: 1000 });
    await handler.collect(2, () => true);
    const fromAt = Date.now();
    for (const [index, cron] of ['* * * * * *', '*/7 * 9-17 * * MON-FRI'].entries()) {
      const scheduleId = `old-${index}`;
      const definition = scheduleBodySchema.parse({
        cron,
        timezone: 'America/New_York',
        handler: 'work',
        misfire: { window: '400d' },
      });
      const startedAt = Date.now();
      const state = incarnation(
        blankState(tenant.id, scheduleId),
        definition,
        digestOf(definition),
        startedAt - YEAR_MS,
      );
      await stack.client.workflow.start(WORKFLOW_TYPES.schedule, {
        workflowId: scheduleWorkflowId(tenant.id, scheduleId),
        taskQueue: PLATFORM_QUEUE,
        args: [{ tenantId: tenant.id, scheduleId, state }],
      });
      const [run] = await handler.collect(1, ({ id }) => id === scheduleId);
      const fires = calendarOf(definition, 0).count(state.cursorAt, run?.scheduledAt ?? 0);
      report.value(
        `A year of \`${cron}\` settled and at its handler, ms`,
        (run?.receivedAt ?? NaN) - startedAt,
        { atMost: 2000 },
      );
      report.share("Its `covers.count`, beside the calendar's", run?.covers ?? NaN, fires, {
        atLeast: 1,
        atMost: 1,
      });
    }
    await handler.collect(1, ({ id, scheduledAt }) => id === 'bystander' && scheduledAt > Date.now() - 1000);
    await ok(tenant.delete('/v1/schedules/bystander'));
    const { lagsMs } = tally(
      handler.receipts().filter(({ id, scheduledAt }) => id === 'bystander' && scheduledAt >= fromAt),
      1,
    );
    report.value('Worst lag of a one-second schedule meanwhile, ms', lagsMs.at(-1) ?? NaN, { atMost: 2000 });
  });

export const backfill: Case = ({ report }) =>
  withRig('neverlost', async ({ stack, tenant }) => {
    const stateBytes = async (id: string, fires: number): Promise<number> => {
      await ok(tenant.put(`/v1/schedules/${id}`, { every: '1h', handler: 'work', paused: true }));
      const toAt = Date.now() - 1000;
      const { count } = await ok(
        tenant.post(`/v1/schedules/${id}/backfills`, { from: iso(toAt - fires * 3_600_000), to: iso(toAt) }),
      );
      if (count !== fires) throw new Error(`The backfill has ${count} fires, not ${fires}`);
      return jsonBytes(
        await stack.client.workflow.getHandle(scheduleWorkflowId(tenant.id, id)).query(scheduleState),
      );
    };
    const name = "A schedule's state with a backfill of 10,000 fires, beside 10, bytes";
    report.share(name, await stateBytes('a', 10_000), await stateBytes('b', 10), { atMost: 1.05 });
  });
