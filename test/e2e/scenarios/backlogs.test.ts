import { DateTime } from 'luxon';
import { jsonBytes } from '../../../domain/payload';
import { scheduleState } from '../../../workflows/messages/schedule';
import { sharedClient } from '../../support/shared';
import { startAged } from './aged-schedule';
import { DAY_MS, FAR_OFF, iso } from './instants';
import { eventually, onceRead, expectOneAtATime, firesIn, Team } from './team';

const NEW_YORK = 'America/New_York';
/** The server warns at ten times as many. */
const MAX_EVENTS = 1200;

/** The length of each history that the schedule has had. */
async function historyLengths(team: Team): Promise<number[]> {
  const lengths: number[] = [];
  for (let runId: string | undefined; runId !== '';) {
    const { events } = await team.workflowOf('s', runId).fetchHistory();
    lengths.push(events!.length);
    runId = events![0]!.workflowExecutionStartedEventAttributes!.continuedExecutionRunId ?? '';
  }
  return lengths;
}

/** Edits the schedule until its workflow has continued as new, and returns the number of the last edit. */
async function saveUntilContinued(team: Team, definitionFor: (save: number) => object): Promise<number> {
  await team.save('s', definitionFor(0));
  const { runId } = await team.workflowOf('s').describe();
  for (let save = 1; ; save++) {
    expect(save).toBeLessThan(MAX_EVENTS);
    await team.save('s', definitionFor(save));
    if ((await team.workflowOf('s').describe()).runId !== runId) return save;
  }
}

/** A payload that fills a history in few edits. */
function bulky(save: number): string {
  return String(save).padEnd(60_000);
}

/** Seconds 0, 7, ... 56 of each minute from 09:00 to 17:59 on weekdays, counted without the product's calendar. */
function officeFires(afterAt: number, throughAt: number): number {
  let count = 0;
  let day = DateTime.fromMillis(afterAt, { zone: NEW_YORK }).startOf('day');
  for (; day.toMillis() <= throughAt; day = day.plus({ days: 1 })) {
    const opensAt = day.set({ hour: 9 }).toMillis();
    for (let index = 0; day.weekday <= 5 && index < 9 * 60 * 9; index++) {
      const at = opensAt + Math.floor(index / 9) * 60_000 + (index % 9) * 7000;
      if (at > afterAt && at <= throughAt) count++;
    }
  }
  return count;
}

test.concurrent(
  'under ALLOW, 3,000 fires with no worker leave a schedule that answers and adds up',
  async () => {
    const team = await Team.withoutWorker();
    const savedAt = Date.now() - 3_000_000;
    await startAged(team, 's', { every: '1s', overlap: 'ALLOW', misfire: { policy: 'RUN_ALL' } }, savedAt);
    await onceRead(
      '500 runs are open',
      async () => (await team.workflowOf('s').query(scheduleState))!.open.length === 500,
      240_000,
    );

    const { pause, owedFires } = await team.ok('post', 'schedules/s/pause', {});
    const fires = Math.floor((Date.parse(pause.at) - savedAt) / 1000);
    expect(owedFires).toBe(fires - 500);
    await eventually('the delete is answered', () => team.call('delete', 'schedules/s'));
    expect(await team.call('get', 'schedules/s')).toMatchObject({ status: 404 });
    await team.workflowOf('s').result();
    const runs = await onceRead('every fire has its record', async () => {
      const canceled = await team.runs('s', 'state=CANCELED');
      return firesIn(canceled) >= fires && canceled;
    });
    expect(firesIn(runs)).toBe(fires);
  },
);

test.concurrent(
  'under ALLOW, fires with no worker stay queued through a pause, and a delete cancels each',
  async () => {
    const team = await Team.withoutWorker();
    const { createdAt } = await team.save('s', { every: '1s', overlap: 'ALLOW' });
    await eventually('thirty fires have passed', () => Date.now() > Date.parse(createdAt) + 30_000);
    const { pause } = await team.ok('post', 'schedules/s/pause', {});
    const fires = Math.floor((Date.parse(pause.at) - Date.parse(createdAt)) / 1000);
    await onceRead('each is queued', async () => firesIn(await team.runs('s', 'state=QUEUED')) === fires);

    await team.ok('delete', 'schedules/s');
    await onceRead(
      'each is cancelled',
      async () => firesIn(await team.runs('s', 'state=CANCELED')) === fires,
    );
    expect(firesIn(await team.runs('s'))).toBe(fires);
  },
);

test.concurrent(
  'a run stays open while its schedule continues as new, and history stays bounded',
  async () => {
    const team = await Team.withoutWorker();
    const { createdAt } = await team.save('s', { every: '1s' });
    const open = await team.firstRunIn('QUEUED', 's');
    await eventually('thirty fires have passed', () => Date.now() > Date.parse(createdAt) + 30_000);
    await saveUntilContinued(team, (save) => ({ every: '1s', payload: bulky(save) }));
    expect(await team.call('post', 'schedules/s/runs', {})).toMatchObject({
      status: 409,
      body: { blockedBy: open.id },
    });

    await team.startWorker();
    await team.delivery('s', 3);
    const [first, second] = await team.closeBooks('s');
    expect([first, second]).toMatchObject([{ id: open.id, state: 'SUCCEEDED' }, { blockedBy: open.id }]);
    expect(Math.max(...(await historyLengths(team)))).toBeLessThan(MAX_EVENTS);
  },
);

test.concurrent.each([
  ['ends', (team: Team) => Promise.resolve(team.release())],
  ['is terminated', (_team: Team, id: string) => sharedClient().workflow.getHandle(id).terminate()],
])('a queued run starts when a run from before a continue-as-new %s', async (_how, end) => {
  const team = await Team.withWorker();
  const definition = { ...FAR_OFF, overlap: 'QUEUE', handler: 'long' };
  await team.save('s', definition);
  const [open, next] = [await team.runNow('s'), await team.runNow('s')];
  await saveUntilContinued(team, (save) => ({ ...definition, payload: bulky(save) }));
  expect(team.given(next.id)).toEqual([]);

  await end(team, open.id);
  await team.delivery(next.id);
  team.release();
  await team.runIn('SUCCEEDED', next.id);
});

test.concurrent(
  'a paused schedule takes any number of saves with bounded history, and fires afterwards',
  async () => {
    const team = await Team.withWorker();
    const payload = await saveUntilContinued(team, (save) => ({ every: '1s', paused: true, payload: save }));
    expect(Math.max(...(await historyLengths(team)))).toBeLessThan(MAX_EVENTS);

    await team.ok('post', 'schedules/s/resume', {});
    expect(await team.delivery('s')).toMatchObject({ payload });
    await team.closeBooks('s');
  },
);

test.concurrent.each([
  [
    '* * * * * *',
    (afterAt: number, throughAt: number) => Math.floor(throughAt / 1000) - Math.floor(afterAt / 1000),
  ],
  ['*/7 * 9-17 * * MON-FRI', officeFires],
])('a year of missed fires of %s in New York is counted exactly', async (cron, count) => {
  const team = await Team.withWorker();
  const savedAt = Date.now() - 365 * DAY_MS;
  // The window reaches back over a weekend.
  await startAged(team, 's', { cron, timezone: NEW_YORK, misfire: { window: '4d' } }, savedAt);
  const { runId } = await team.delivery('s');

  const [missed, caughtUp] = await team.closeBooks('s');
  const [lastMissedAt, lastAt] = [Date.parse(missed!.scheduledAt), Date.parse(caughtUp!.scheduledAt)];
  expect(missed).toMatchObject({ state: 'MISSED', covers: { count: count(savedAt, lastMissedAt) } });
  expect(caughtUp).toMatchObject({
    id: runId,
    state: 'SUCCEEDED',
    covers: { count: count(lastMissedAt, lastAt) },
  });
});

test.concurrent(
  'a backfill runs each fire of its range in order, some again, and live fires go on',
  async () => {
    const team = await Team.withWorker();
    await team.save('s', { cron: '* * * * * *', timezone: 'UTC' });
    const before = await team.delivery('s', 2);
    const toAt = Date.parse(before.scheduledAt) + 1;
    const backfill = await team.ok('post', 'schedules/s/backfills', {
      from: iso(toAt - 30_000),
      to: iso(toAt),
    });
    expect(backfill.count).toBe(30);

    const path = `schedules/s/backfills/${backfill.id}`;
    await onceRead('the backfill has ended', async () => (await team.ok('get', path)).status === 'COMPLETED');
    const endedAt = iso(Date.now());
    await eventually('a later live fire runs', () =>
      team.given('s').some(({ scheduledAt }) => scheduledAt > endedAt),
    );
    const given = team.given('s').filter(({ trigger }) => trigger === 'BACKFILL');
    expect(given.map(({ scheduledAt }) => scheduledAt)).toEqual(
      Array.from({ length: 30 }, (_, index) => iso(toAt - 1 - (29 - index) * 1000)),
    );
    expect(given.at(-1)!.idempotencyKey).not.toBe(before.idempotencyKey);
    expect(await team.ok('get', path)).toMatchObject({ succeeded: 30, failed: 0, remaining: 0 });

    const live = await team.closeBooks('s');
    const backfilled = await team.runs('s', 'trigger=BACKFILL');
    expect(live.filter(({ blockedBy }) => backfilled.some(({ id }) => id === blockedBy))).toEqual([]);
    expectOneAtATime(backfilled);
  },
);

test.concurrent(
  'a backfill of 10,000 fires takes no more state than one of 10, and can be cancelled',
  async () => {
    const team = await Team.withWorker();
    const toAt = Math.floor(Date.now() / 60_000) * 60_000;
    await team.save('s', { cron: '* * * * *', timezone: 'UTC', handler: 'long', paused: true });

    const sizes: number[] = [];
    for (const count of [10, 10_000]) {
      const fromAt = toAt - count * 60_000;
      const { id } = await team.ok('post', 'schedules/s/backfills', { from: iso(fromAt), to: iso(toAt) });
      const { runId, scheduledAt } = await team.delivery('s', sizes.length + 1);
      expect(scheduledAt).toBe(iso(fromAt));
      expect(await team.ok('get', `schedules/s/backfills/${id}`)).toMatchObject({ count, remaining: count });
      sizes.push(jsonBytes(await team.workflowOf('s').query(scheduleState)));
      expect(await team.ok('post', `schedules/s/backfills/${id}/cancel`)).toMatchObject({
        status: 'CANCELED',
      });
      await team.runIn('CANCELED', runId);
    }
    expect(sizes[1]! - sizes[0]!).toBeLessThan(500);
    await team.outwait(Date.now());
    expect(team.given('s')).toHaveLength(2);
  },
);
