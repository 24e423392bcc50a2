import { DAY_MS, MINUTE_MS } from '../../../domain/duration';
import { nextFireAt } from '../../../domain/schedule/fires';
import { progressOf } from '../../../domain/schedule/snapshot';
import { putOf } from './definitions';
import { type Habits, World } from './world';

const NOON = Date.parse('2027-01-04T12:00:00Z');
const minute = (number: number) => NOON + number * MINUTE_MS;
const MINUTELY = { cron: '* * * * *', timezone: 'UTC' };

function worldWith(
  body: object,
  { workMs = 1000, createdAt = NOON, id = 'report' } = {},
  quirks: Partial<Habits> = {},
) {
  const habits = { workMs: () => workMs, fails: () => false, lagMs: () => 0, strict: true, onStep: () => {} };
  const world = new World(createdAt, id, { ...habits, ...quirks });
  world.ask(putOf(body));
  return world;
}

function stopUntil(world: World, at: number) {
  world.platformBackAt = world.workerBackAt = at;
}

/** Such as "1-3 MISSED": the minutes of its fires, and its state. */
function historyOf(world: World, throughAt: number) {
  world.advance(throughAt);
  return [...world.runs.values()]
    .map((run) => run.entry())
    .filter(({ state, scheduledAt }) => (state as string) !== 'WITHDRAWN' && scheduledAt <= throughAt)
    .map(({ covers, scheduledAt, state }) => {
      const instants = covers ? [covers.firstAt, scheduledAt] : [scheduledAt];
      return `${instants.map((at) => (at - NOON) / MINUTE_MS).join('-')} ${state}`;
    });
}

function cancelStaged(world: World) {
  world.runs.get(world.state.staged!.id)!.send({ type: 'cancel', reason: 'canceled' }, world.now);
  world.advance(world.now);
}

test.each([
  ['FORBID', ['1 SUCCEEDED', '2 SKIPPED_OVERLAP', '3 QUEUED']],
  ['ALLOW', ['1 SUCCEEDED', '2 SUCCEEDED', '3 QUEUED']],
  ['QUEUE', ['1 SUCCEEDED', '2 QUEUED']],
  ['REPLACE', ['1 CANCELED', '2 CANCELED', '3 QUEUED']],
])('runs of 90 s every minute under %s', (overlap, history) => {
  const world = worldWith({ ...MINUTELY, overlap }, { workMs: 90_000 });
  expect(historyOf(world, minute(3.9))).toEqual(history);
});

test.each([
  [{ policy: 'RUN_ONCE' }, ['1-3 SUCCEEDED']],
  [{ policy: 'RUN_ONCE', window: '2m' }, ['1 MISSED', '2-3 SUCCEEDED']],
  [{ policy: 'RUN_ALL' }, ['1 SUCCEEDED', '2 SUCCEEDED', '3 SUCCEEDED']],
  [{ policy: 'SKIP' }, ['1-3 MISSED']],
  [{ policy: 'SKIP', window: '1h' }, ['1-2 MISSED', '3 SUCCEEDED']],
])('three fires in an outage under %j', (misfire, history) => {
  const world = worldWith({ ...MINUTELY, misfire });
  stopUntil(world, minute(3.5));
  expect(historyOf(world, minute(3.9))).toEqual(history);
});

test.each([
  ['RUN_ONCE', undefined, []],
  ['RUN_ONCE', true, ['1-2 SUCCEEDED']],
  ['RUN_ALL', undefined, ['1 SUCCEEDED', '2 SUCCEEDED']],
  ['RUN_ALL', false, []],
])('two fires in a pause under %s, with catchUp %s', (policy, catchUp, history) => {
  const world = worldWith({ ...MINUTELY, misfire: { policy }, paused: true });
  world.advance(minute(2.5));
  world.ask({ type: 'resume', catchUp });
  expect(historyOf(world, minute(2.9))).toEqual(history);
});

test('a cancelled fire stays cancelled through a pause, and through an edit that puts a fire before it', () => {
  const world = worldWith(MINUTELY);
  world.advance(minute(1) - 10_000);
  cancelStaged(world);
  world.ask({ type: 'pause' });
  world.ask({ type: 'resume' });
  world.ask(putOf({ ...MINUTELY, cron: '0,54 * * * * *' }));
  expect(historyOf(world, minute(1.5))).toEqual(['1 CANCELED', '0.9 SUCCEEDED']);
});

test('a repeat of run now that arrives after its run has ended replaces nothing', () => {
  const world = worldWith({ ...MINUTELY, overlap: 'REPLACE' }, { workMs: 30_000 });
  const first = world.ask({ type: 'run', token: 'once' });
  world.advance(minute(1.1));
  expect(world.ask({ type: 'run', token: 'once' })).toEqual(first);
  expect(historyOf(world, minute(1.9))).toEqual(expect.arrayContaining(['0 SUCCEEDED', '1 SUCCEEDED']));
});

test('an edit is refused when a pause can remember no more timings, and a resume runs the fires of all', () => {
  const body = (edits: number) => ({
    cron: `${edits + 1} * * * *`,
    timezone: 'UTC',
    misfire: { policy: 'RUN_ALL' },
  });
  const world = worldWith({ ...body(0), paused: true });
  const replies = Array.from({ length: 21 }, (_, index) => {
    world.advance(minute(index + 1.5));
    return world.ask(putOf(body(index + 1)))?.refused;
  });
  expect(replies).toEqual([...Array(20).fill(undefined), 'too_many_versions']);
  world.ask({ type: 'resume' });
  expect(historyOf(world, minute(30))).toHaveLength(21);
});

test.each([
  ['endAt', { endAt: new Date(minute(1.5)).toISOString() }],
  ['maxRuns', { maxRuns: 1 }],
])('a completion-anchored schedule past its %s is revived only by lifting that', (_bound, bound) => {
  const anchored = { every: '1m', anchor: 'completion', misfire: { policy: 'RUN_ALL' } };
  const world = worldWith({ ...anchored, ...bound });
  world.advance(minute(5));
  world.ask({ type: 'pause' });
  world.ask(putOf({ ...anchored, ...bound, spread: '0s' }));
  world.ask({ type: 'resume' });
  world.ask({ type: 'run', token: 'now' });
  expect(historyOf(world, minute(10))).toEqual(['1 SUCCEEDED', '5 SUCCEEDED']);
  expect(progressOf(world.state).status).toBe('ENDED');
  world.ask(putOf(anchored));
  expect(nextFireAt(world.state)).toBe(minute(11));
});

test.each([
  ['*/5 * * * *', 5, 3],
  ['*/20 * * * *', 20, 5],
  ['0 * * * *', 60, 15],
  ['0 13 * * *', 60, 15],
])('a herd of %s, due in %i minutes, is staged evenly over the last %i', (cron, dueIn, minutes) => {
  const worlds = Array.from({ length: 200 }, (_, n) =>
    worldWith({ cron, timezone: 'UTC' }, { id: `s-${n}` }),
  );
  const stagedBy = (at: number) => worlds.filter((world) => (world.advance(at), world.state.staged)).length;
  expect(stagedBy(minute(dueIn - minutes) - 1)).toBe(0);
  expect(Math.abs(stagedBy(minute(dueIn - minutes / 2)) - 100)).toBeLessThan(35);
  expect(stagedBy(minute(dueIn) - 20_000)).toBe(200);
});

// The year from a Monday has 261 weekdays. Each has 9 hours of 60 minutes of 9 fires, all after 07:00 local time.
test.each([
  ['* * * * * *', 365 * 86_400],
  ['*/7 * 9-17 * * MON-FRI', 261 * 9 * 60 * 9],
])('a cursor a year old counts the fires of %s exactly', (cron, fires) => {
  const world = worldWith({ cron, timezone: 'America/New_York' });
  const backAt = NOON + 365 * DAY_MS;
  stopUntil(world, backAt);
  world.advance(backAt);
  const entries = [...world.runs.values()].map((run) => run.entry()).filter(({ covers }) => covers);
  expect(entries.reduce((sum, { covers }) => sum + covers!.count, 0)).toBe(fires);
  expect(world.runs.size).toBeLessThanOrEqual(4);
});

test('a backfill of 10,000 fires keeps the state the size that 10 would, but for the digits', () => {
  const [few, many] = [10, 10_000].map((count) => {
    const world = worldWith({ ...MINUTELY, paused: true });
    const reply = world.ask({ type: 'backfill', id: 'past', fromAt: minute(-count), toAt: NOON });
    expect(reply).toMatchObject({ backfill: { count } });
    world.advance(NOON + 5000);
    return JSON.stringify(world.state).replace(/\d+/g, '0');
  });
  expect(many).toBe(few);
});

describe('after an outage, a run that takes 30 s to read its withdrawal', () => {
  function slowWorld() {
    const stepsAt: number[] = [];
    let lagMs = 0;
    const world = worldWith(
      MINUTELY,
      {},
      { lagMs: () => lagMs, onStep: ({ news }) => stepsAt.push(news.now) },
    );
    world.advance(minute(0.9));
    lagMs = 30_000;
    stopUntil(world, minute(3.1));
    stepsAt.length = 0;
    return { world, stepsAt };
  }

  test('is looked at a few times, and the catch-up starts as soon as it has ended', () => {
    const { world, stepsAt } = slowWorld();
    expect(historyOf(world, minute(3.9))).toEqual(['1-3 SUCCEEDED']);
    expect(stepsAt.filter((at) => at < minute(3.6))).toHaveLength(3);
    expect([...world.runs.values()].find((run) => run.entry().covers)?.startedAt).toBe(minute(3.6));
  });

  test('is looked at four times a second while a command waits', () => {
    const { world, stepsAt } = slowWorld();
    world.ask({ type: 'pause' });
    expect(stepsAt.filter((at) => at < minute(3.1) + 1000)).toHaveLength(4);
  });
});
