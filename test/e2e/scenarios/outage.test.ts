import { stableFraction } from '../../../domain/calendar/spread';
import { describeWorkflow } from '../../../temporal-config/describe-workflow';
import { Stack } from '../../support/stack';
import { aheadOf, clockPasses, dailyAt, DAY_MS, iso } from './instants';
import { eventually, onceRead, expectOneAtATime, firesIn, Team } from './team';

const OUTAGE_MS = 30_000;
const POLICIES = ['RUN_ONCE', 'RUN_ALL', 'SKIP'];
const OVERLAPS = [undefined, 'FORBID'];
const LONG_RUN = { handler: 'long', heartbeatTimeout: '10m' };

let stack: Stack;
let team: Team;
/** Every process is down from before this instant until `OUTAGE_MS` after it. */
let at: number;

async function pauseAfterARun(team: Team, policy: string) {
  const id = `paused-${policy}`;
  await team.save(id, {
    every: '2s',
    overlap: policy === 'RUN_ALL' ? 'QUEUE' : 'ALLOW',
    misfire: { policy },
  });
  await team.delivery(id);
  await team.closeBooks(id);
}

async function move(team: Team, jobId: string, fromAt: number, toAt: number) {
  await team.putJob(jobId, { runAt: iso(fromAt) });
  await team.putJob(jobId, { runAt: iso(toAt) });
}

async function setScene(at: number) {
  await stack.startAll();
  const team = await Team.withWorker(stack);
  const fromThen = { every: '1s', startAt: iso(at) };
  const missThree = (policy: string, overlap?: string) => {
    const misfire = { policy, window: policy === 'SKIP' ? '2s' : undefined };
    return team.save(`three-${policy}-${overlap}`, { ...fromThen, endAt: iso(at + 2500), misfire, overlap });
  };
  const withOpenRun = async (id: string) => {
    await team.save(id, { ...dailyAt(at), ...LONG_RUN });
    await team.delivery((await team.runNow(id)).id);
  };
  await Promise.all([
    ...POLICIES.map((policy) => pauseAfterARun(team, policy)),
    ...POLICIES.flatMap((policy) => OVERLAPS.map((overlap) => missThree(policy, overlap))),
    team.save('fast', { ...fromThen, misfire: { window: '15s' } }),
    withOpenRun('still-running'),
    withOpenRun('finished'),
    move(team, 'later', at, at + OUTAGE_MS + 8000),
    move(team, 'earlier', at + DAY_MS, at + OUTAGE_MS + 6000),
  ]);

  await stack.worker.kill();
  const { runId } = await team.delivery('finished');
  team.release(runId);
  await onceRead('Temporal has the result', async () => {
    return (await describeWorkflow(stack.client, runId))!.pendingActivities!.length === 0;
  });
  await stack.killAll();
  return { team };
}

beforeAll(async () => {
  stack = await Stack.start({ separateRoles: true });
  ({ team, at } = await aheadOf(setScene, 7000));
  await clockPasses(at + OUTAGE_MS);
  await stack.startAll();
}, 400_000);

describe('after every process was down for thirty seconds', () => {
  test('fires within the window are one run, the rest are counted as missed, and one alert says so', async () => {
    await eventually(
      'it fires as usual',
      () => team.given('fast').filter(({ covers }) => !covers).length >= 2,
    );
    const [missed, caughtUp, ...later] = await team.closeBooks('fast');

    const count = (Date.parse(missed!.scheduledAt) - at) / 1000 + 1;
    expect(missed).toMatchObject({
      state: 'MISSED',
      reason: 'outside_window',
      covers: { count, firstAt: iso(at) },
    });
    expect(caughtUp).toMatchObject({ state: 'SUCCEEDED', covers: { count: 15 } });
    expect(team.given('fast')[0]).toMatchObject({ runId: caughtUp!.id, covers: caughtUp!.covers });
    expect(later.filter(({ state }) => state === 'MISSED')).toEqual([]);
    const alerts = await onceRead('there is an alert', async () => {
      const ofMisses = (await team.alerts('fast')).filter(({ type }) => type === 'run.missed');
      return ofMisses.length > 0 && ofMisses;
    });
    expect(alerts).toMatchObject([{ runId: missed!.id }]);
  });

  describe.each(OVERLAPS)('with overlap %s, three missed fires', (overlap) => {
    const allThree = () => ({ scheduledAt: iso(at + 2000), covers: { count: 3, firstAt: iso(at) } });

    test('are one run under RUN_ONCE', async () => {
      const id = `three-RUN_ONCE-${overlap}`;
      await team.delivery(id);
      expect(await team.books(id)).toMatchObject([{ state: 'SUCCEEDED', ...allThree() }]);
      expect(team.given(id)).toMatchObject([allThree()]);
    });

    test('run one by one, in order, under RUN_ALL', async () => {
      const id = `three-RUN_ALL-${overlap}`;
      await team.delivery(id, 3);
      const runs = await team.books(id);
      expect(runs.map(({ state }) => state)).toEqual(Array(3).fill('SUCCEEDED'));
      expect(team.given(id).map(({ scheduledAt }) => scheduledAt)).toEqual(
        [at, at + 1000, at + 2000].map(iso),
      );
      expectOneAtATime(runs);
    });

    test('are recorded as missed under SKIP', async () => {
      const id = `three-SKIP-${overlap}`;
      expect(await team.books(id)).toMatchObject([{ state: 'MISSED', ...allThree() }]);
      expect(team.given(id)).toEqual([]);
    });
  });

  test('a run that kept heartbeating blocks the next fire, and its result is accepted', async () => {
    const { runId } = await team.delivery('still-running');
    expect(await team.books('still-running')).toMatchObject([{ state: 'SKIPPED_OVERLAP', blockedBy: runId }]);
    team.release(runId);
    expect(await team.runIn('SUCCEEDED', runId)).toMatchObject({
      result: 'released',
      attempts: [{ number: 1 }],
    });
    expect(team.given('still-running')).toHaveLength(1);
  });

  test('no fire is skipped for a run that finished while the platform worker was down', async () => {
    team.release((await team.delivery('finished', 2)).runId);
    expect(await team.books('finished')).toMatchObject([{ state: 'SUCCEEDED', scheduledAt: iso(at) }]);
  });

  test.each(POLICIES)(
    'a paused %s schedule is still paused, and resumes by its policy with no alert',
    async (policy) => {
      const id = `paused-${policy}`;
      const { status, pause } = await team.ok('get', `schedules/${id}`);
      expect(status).toBe('PAUSED');
      const { updatedAt } = await team.ok('post', `schedules/${id}/resume`, {});
      await eventually('a later fire runs', () =>
        team.given(id).some(({ scheduledAt }) => scheduledAt > updatedAt),
      );

      const runs = await team.closeBooks(id);
      const ofPause = runs.filter(
        ({ covers, scheduledAt }) => scheduledAt > pause.at && (covers?.firstAt ?? scheduledAt) <= updatedAt,
      );
      if (policy === 'RUN_ALL') {
        expect(ofPause.length).toBeGreaterThanOrEqual(OUTAGE_MS / 2000);
        const grid = runs.map((_, index) => iso(Date.parse(runs[0]!.scheduledAt) + index * 2000));
        expect(team.given(id).map(({ scheduledAt }) => scheduledAt)).toEqual(grid);
      } else {
        expect(ofPause).toEqual([]);
      }
      // Under SKIP, a machine that stalls misses live fires, and is right to say so.
      const stalls = runs.filter(({ reason }) => reason === 'superseded').map((run) => run.id);
      expect((await team.alerts(id)).filter(({ runId }) => !stalls.includes(runId))).toEqual([]);
    },
  );

  test('jobs that were moved run once each, at the new time only', async () => {
    for (const [jobId, dueAt] of [
      ['later', at + OUTAGE_MS + 8000],
      ['earlier', at + OUTAGE_MS + 6000],
    ] as const) {
      const { runId, receivedAt } = await team.delivery(jobId);
      await team.runIn('SUCCEEDED', runId);
      expect(receivedAt).toBeGreaterThanOrEqual(dueAt);
      expect(team.given(jobId)).toMatchObject([{ scheduledAt: iso(dueAt) }]);
    }
  });
});

test('every fire is accounted for once when each process is killed at odd moments', async () => {
  const team = await Team.withWorker(stack);
  const definitions = {
    forbid: {},
    replace: { overlap: 'REPLACE' },
    all: { misfire: { policy: 'RUN_ALL' } },
    skip: { overlap: 'ALLOW', misfire: { policy: 'SKIP', window: '2s' } },
  };
  const common = { every: '1s', heartbeatTimeout: '3s', retry: { maxAttempts: 10, initialBackoff: '10ms' } };
  await Promise.all(
    Object.entries(definitions).map(([id, policies]) => team.save(id, { ...common, ...policies })),
  );
  const firesAgain = async (id: string) => {
    const now = iso(Date.now());
    await eventually(`${id} fires again`, () => team.given(id).some(({ scheduledAt }) => scheduledAt > now));
  };

  for (const part of stack.parts) {
    await firesAgain('skip');
    await clockPasses(Date.now() + stableFraction(part.name) * 1000);
    await part.restart();
  }

  await Promise.all(
    Object.keys(definitions).map(async (id) => {
      await firesAgain(id);
      const runs = await team.closeBooks(id);
      const keysOf = (list: Array<Record<string, any>>) => new Set(list.map((run) => run.idempotencyKey));
      const succeeded = runs.filter(({ state }) => state === 'SUCCEEDED');
      expect(keysOf(runs).size).toBe(runs.length);
      expect(succeeded.filter((run) => team.given(run.id).length === 0)).toEqual([]);
      if (id !== 'replace') expect(keysOf(team.given(id))).toEqual(keysOf(succeeded));
      if (id === 'all') expect(succeeded).toHaveLength(firesIn(runs));
      if (id !== 'skip') expectOneAtATime(runs);
    }),
  );
}, 300_000);
