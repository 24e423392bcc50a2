import { aheadOf, clockPasses, dailyAt, DAY_MS, FAR_OFF, iso } from './instants';
import { eventually, onceRead, Team } from './team';

/** No fire is merged or skipped, however late it is seen. */
const EVERY_FIRE = { overlap: 'ALLOW', misfire: { policy: 'RUN_ALL' } };

function teamSaving(definitionFor: (at: number) => object) {
  return aheadOf(async (at) => {
    const team = await Team.withWorker();
    return { team, saved: await team.save('s', definitionFor(at)) };
  });
}

test.concurrent('moving a daily schedule to a time already past fires nothing until tomorrow', async () => {
  const { team, at } = await teamSaving(dailyAt);
  await team.delivery('s');
  await clockPasses(at + 2000);

  expect((await team.save('s', dailyAt(at + 1000))).nextFireAt).toBe(iso(at + 1000 + DAY_MS));
  await team.outwait(Date.now());
  expect(await team.books('s')).toMatchObject([{ scheduledAt: iso(at), state: 'SUCCEEDED' }]);
  expect(team.given('s')).toHaveLength(1);
});

test.concurrent('after a change of zone alone, nothing fires at the old instant', async () => {
  const { team, at } = await aheadOf(async (at) => {
    const team = await Team.withWorker();
    await team.save('s', dailyAt(at));
    await team.firstRunIn('SCHEDULED', 's');
    const { nextFireAt } = await team.save('s', { ...dailyAt(at), timezone: 'Asia/Tokyo' });
    expect(nextFireAt).toBe(iso(at + 15 * 3_600_000));
    return { team };
  });

  await team.outwait(at);
  expect([await team.books('s'), team.given('s')]).toEqual([[], []]);
});

test.concurrent(
  'after a change of payload alone, the next run has the new one and a started run keeps the old',
  async () => {
    const retry = { initialBackoff: '10ms' };
    const { team, definition, started, at } = await aheadOf(async (at) => {
      const team = await Team.withoutWorker();
      const definition = { ...dailyAt(at), overlap: 'ALLOW', handler: 'long', retry };
      const worker = await team.startWorker();
      await team.save('s', { ...definition, payload: 'old' });
      const started = await team.runNow('s');
      await Promise.all([team.delivery('s'), team.firstRunIn('SCHEDULED', 's')]);
      await team.save('s', { ...definition, payload: 'new' });
      // The started run is delivered once more, after the change.
      await worker.stop();
      return { team, definition, started };
    }, 4000);
    team.release();
    await team.startWorker();

    await team.delivery('s', 3);
    const [fired] = await team.books('s');
    expect(team.given(fired!.id)).toMatchObject([{ scheduledAt: iso(at), payload: 'new' }]);
    expect(team.given(started.id)).toMatchObject([{ payload: 'old' }, { payload: 'old' }]);
    expect(await team.ok('get', 'schedules/s')).toMatchObject({ cron: definition.cron, payload: 'new' });
  },
);

test.concurrent(
  'eight clients saving one schedule over and over neither shift, double nor drop a fire',
  async () => {
    const team = await Team.withWorker();
    const etags = new Set<string>();
    const client = () =>
      eventually('four fires have run', async () => {
        const { status, body } = await team.call('put', 'schedules/s', {
          every: '2s',
          handler: 'quick',
          ...EVERY_FIRE,
        });
        etags.add(status < 300 ? body.etag : `answered ${status}`);
        return team.given('s').length >= 4;
      });
    await Promise.all(Array.from({ length: 8 }, client));

    const { items } = await team.ok('get', 'schedules');
    expect(items.map(({ etag }: any) => etag)).toEqual([...etags]);
    const runs = await team.closeBooks('s');
    const grid = runs.map((_, index) => iso(Date.parse(items[0].createdAt) + 2000 * (index + 1)));
    expect(runs.map(({ scheduledAt }) => scheduledAt)).toEqual(grid);
    expect(
      team
        .given('s')
        .map(({ scheduledAt }) => scheduledAt)
        .sort(),
    ).toEqual(grid);
  },
);

test.concurrent('an edit and a pause sent together both take effect, 200 times', async () => {
  const team = await Team.withoutWorker();
  await team.save('s', FAR_OFF);
  for (let round = 0; round < 200; round++) {
    const note = `round ${round}`;
    await Promise.all([
      team.save('s', { ...FAR_OFF, payload: round }),
      team.ok('post', 'schedules/s/pause', { note }),
    ]);
    expect(await team.ok('get', 'schedules/s')).toMatchObject({
      payload: round,
      status: 'PAUSED',
      pause: { note },
    });
    await team.ok('post', 'schedules/s/resume', {});
  }
});

const OFFSETS_MS = [-2000, -1000, -450, -350, -300, -250, -100, -20, 0, 20, 100, 300, 1000, 2000];
const DISTURBANCES: Record<string, (team: Team, id: string, timing: object) => Promise<unknown>> = {
  'an edit': (team, id, timing) => team.save(id, { ...timing, payload: 'new' }),
  'a pause and a resume': async (team, id) => {
    await team.ok('post', `schedules/${id}/pause`, {});
    await team.ok('post', `schedules/${id}/resume`, { catchUp: true });
  },
  'run now': async (team, id) =>
    expect([201, 409]).toContain((await team.call('post', `schedules/${id}/runs`, {})).status),
};

test.concurrent.each(Object.keys(DISTURBANCES))(
  'a staged fire survives %s at any offset from its instant',
  async (name) => {
    const team = await Team.withWorker();
    async function disturbAt(offsetMs: number, index: number) {
      await clockPasses(Date.now() + index * 500);
      const { id, at } = await aheadOf(async (readyAt) => {
        const id = `s-${index}-${readyAt}`;
        await team.save(id, { ...dailyAt(readyAt + 2000), payload: 'old' });
        return { id };
      }, 1500);
      const fireAt = at + 2000;
      await clockPasses(fireAt + offsetMs);
      await DISTURBANCES[name]!(team, id, dailyAt(fireAt));
      const isAnsweredAhead = Date.now() < fireAt;
      await clockPasses(fireAt + 500);

      const [run, ...others] = await team.books(id);
      const given = team.given(id).filter(({ trigger }) => trigger === 'SCHEDULE');
      expect([run!.scheduledAt, others]).toEqual([iso(fireAt), []]);
      const isSkipped = name === 'run now' && run!.state === 'SKIPPED_OVERLAP';
      expect([run!.state, given.length]).toEqual(isSkipped ? ['SKIPPED_OVERLAP', 0] : ['SUCCEEDED', 1]);
      if (name === 'an edit' && isAnsweredAhead) expect(given[0]!.payload).toBe('new');
    }
    await Promise.all(OFFSETS_MS.map(disturbAt));
  },
);

test.concurrent(
  'a delete cancels what has not started, and a run it leaves open blocks the id used again',
  async () => {
    const team = await Team.withWorker();
    await team.save('s', { every: '1s', overlap: 'QUEUE', handler: 'long' });
    const open = await team.delivery('s');
    const waiting = await team.runNow('s');
    await onceRead('a fire is owed', async () => (await team.ok('get', 'schedules/s')).owedFires);
    await team.ok('delete', 'schedules/s');

    expect(await team.call('get', 'schedules/s')).toMatchObject({ status: 404 });
    expect(await team.runIn('CANCELED', waiting.id)).toMatchObject({ reason: 'schedule_deleted' });
    const [owed] = await onceRead('the owed fires have a record', async () => {
      const records = await team.runs('s', 'state=CANCELED&trigger=SCHEDULE');
      return records.length > 0 && records;
    });
    expect(owed!.covers?.firstAt ?? owed!.scheduledAt).toBe(iso(Date.parse(open.scheduledAt) + 1000));

    const revival = await team.call('put', 'schedules/s', { every: '1s', handler: 'quick' });
    expect(revival).toMatchObject({ status: 201, body: { lastRun: null } });
    expect(await team.firstRunIn('SKIPPED_OVERLAP', 's')).toMatchObject({ blockedBy: open.runId });
    team.release();
    await team.runIn('SUCCEEDED', open.runId);
    expect(await team.delivery('s', 2)).toMatchObject({ handler: 'quick', trigger: 'SCHEDULE' });
    await team.ok('delete', 'schedules/s');
  },
);

test.concurrent(
  'a schedule deleted with a staged run fires nothing, and its id can be used at once',
  async () => {
    const { team, at } = await aheadOf(async (at) => {
      const team = await Team.withWorker();
      await team.save('s', { ...dailyAt(at), payload: 'deleted' });
      await team.firstRunIn('SCHEDULED', 's');
      await team.ok('delete', 'schedules/s');
      await team.save('s', { ...dailyAt(at + 1000), payload: 'revived' });
      return { team };
    }, 4000);

    await team.delivery('s');
    expect(await team.books('s')).toMatchObject([{ scheduledAt: iso(at + 1000) }]);
    expect(team.given('s')).toMatchObject([{ payload: 'revived' }]);
  },
);

test.concurrent.each([
  ['maxRuns', (_at: number) => ({ maxRuns: 3 })],
  ['endAt', (at: number) => ({ endAt: iso(at + 2500) })],
])('a schedule fires from startAt until %s, and has then ended', async (_bound, boundFor) => {
  const { team, at } = await teamSaving((at) => ({
    every: '1s',
    startAt: iso(at),
    ...boundFor(at),
    ...EVERY_FIRE,
  }));
  await team.outwait(at + 3000);

  expect((await team.books('s')).map(({ scheduledAt }) => scheduledAt)).toEqual(
    [at, at + 1000, at + 2000].map(iso),
  );
  expect(team.given('s')).toHaveLength(3);
  expect(await team.ok('get', 'schedules/s')).toMatchObject({ status: 'ENDED', nextFireAt: null });
});

test.concurrent('spread delays every dispatch by one offset, and leaves scheduledAt alone', async () => {
  const timing = { cron: '*/3 * * * * *', timezone: 'UTC', spread: '2s' };
  const team = await Team.withWorker();
  await Promise.all(['a', 'b', 'c'].map((id) => team.save(id, { ...timing, maxRuns: 2, ...EVERY_FIRE })));

  const offsetsMs = new Set<number>();
  for (const id of ['a', 'b', 'c']) {
    await team.delivery(id, 2);
    const runs = await team.books(id);
    const [first, second] = runs.map(({ dueAt, scheduledAt }) => Date.parse(dueAt) - Date.parse(scheduledAt));
    expect(runs.map(({ scheduledAt }) => Date.parse(scheduledAt) % 3000)).toEqual([0, 0]);
    expect([first, first! >= 0 && first! < 2000]).toEqual([second, true]);
    offsetsMs.add(first!);
  }
  expect(offsetsMs.size).toBeGreaterThan(1);
});
