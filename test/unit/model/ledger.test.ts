import { auditOf } from '../../../domain/ledger/audit';
import { type Account, type Observed, violationsOf } from '../../support/violations';
import type { Period } from '../../../domain/schedule/state';
import { putOf } from './definitions';
import { World } from './world';

const GRID: Period = {
  timing: { every: '1s', anchor: 'schedule' },
  originAt: 0,
  afterAt: 0,
  throughAt: 4000,
};
const CHAIN: Period = { ...GRID, timing: { every: '1s', anchor: 'completion' }, firstAt: 1000 };

function run(scheduledAt: number, more: Partial<Observed> = {}): Observed {
  const ended = { state: 'SUCCEEDED', endedAt: scheduledAt + 400 } as const;
  return {
    id: `run-${scheduledAt}`,
    trigger: 'SCHEDULE',
    scheduledAt,
    dueAt: scheduledAt,
    ...ended,
    ...more,
  };
}

const covering = (firstAt: number, lastAt: number, count: number) =>
  run(lastAt, { covers: { firstAt, count } });
const ALL = covering(1000, 4000, 4);
const manual = (fromAt: number, untilAt: number, alone = true) =>
  run(fromAt, { trigger: 'MANUAL', open: { fromAt, untilAt, alone } });

test.each<[string, Partial<Account>, string[]]>([
  ['runs and a record of several', { entries: [run(4000), covering(2000, 3000, 2), run(1000)] }, []],
  ['a fire with no record', { entries: [run(1000), covering(3000, 4000, 2)] }, ['missing']],
  ['no record of the last fire', { entries: [covering(1000, 3000, 3)] }, ['missing']],
  ['a run inside a record', { entries: [ALL, run(2000)] }, ['twice']],
  ['a wrong count', { entries: [covering(1000, 4000, 5)] }, ['no_fire']],
  ['a run off the calendar', { entries: [ALL, run(4500)] }, ['no_fire']],
  [
    'a run cancelled ahead of a fire that then moved',
    { entries: [ALL, run(4500, { state: 'CANCELED', endedAt: 9 })] },
    [],
  ],
  ['a start before the spread', { entries: [{ ...ALL, dueAt: 4200, startedAt: 4199 }] }, ['early']],
  [
    'a run beside one that began long before',
    { entries: [ALL, manual(0, 90), manual(10, 20, false), manual(30, 40)] },
    ['overlap'],
  ],
  ['one run straight after another', { entries: [ALL, manual(0, 90), manual(90, 99)] }, []],
  ['an accepted run with no record', { entries: [ALL], accepted: [ALL.id, 'job'] }, ['lost']],
  ['a whole chain', { periods: [CHAIN], entries: [run(1000), run(2400), run(3800)] }, []],
  ['a chain with no middle', { periods: [CHAIN], entries: [run(1000), run(3800)] }, ['missing']],
  ['a chain with no end', { periods: [CHAIN], entries: [run(1000), run(2400)] }, ['missing']],
  [
    'a chain that hurries',
    { periods: [CHAIN], entries: [run(1000), run(2000), run(2400), run(3800)] },
    ['no_fire'],
  ],
  [
    'a century of seconds in one record',
    { periods: [{ ...GRID, throughAt: 3e12 }], entries: [covering(1000, 3e12, 3e9)] },
    [],
  ],
])('the ledger judges %s', (_case, account, rules) => {
  const violations = violationsOf({ periods: [GRID], entries: [], accepted: [], ...account });
  expect(violations.map(({ rule }) => rule)).toEqual(rules);
});

test('fires that a schedule has not judged are waiting, until it is overdue', () => {
  const habits = { workMs: () => 1, fails: () => false, lagMs: () => 0, strict: false, onStep: () => {} };
  const world = new World(0, 'stuck', habits);
  world.ask(putOf({ every: '1s' }));
  const auditAt = (now: number) => auditOf(world.state, [], { afterAt: 0, throughAt: now }, now);

  expect(auditAt(30_000)).toMatchObject({ fires: 30, accounted: 30, waiting: 30, unaccounted: [] });
  const overdue = auditAt(3_600_000);
  expect(overdue).toMatchObject({ fires: 3600, accounted: 0, waiting: 0 });
  expect(overdue.unaccounted).toHaveLength(1000);
});
