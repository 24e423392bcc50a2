import { liveHistories } from './histories';

const HISTORIES = Number(process.env.MODEL_HISTORIES ?? 100_000);
const FIRST_SEED = Number(process.env.MODEL_SEED ?? 1);

const KINDS = [
  ...['SCHEDULE', 'MANUAL', 'BACKFILL', 'covers', 'SUCCEEDED', 'FAILED', 'CANCELED'],
  ...['outside_window', 'superseded', 'overlap', 'replaced', 'schedule_deleted'],
  ...['withdraw', 'WITHDRAWN', 'withdrawalIgnored', 'go', 'cancel', 'reportEnd'],
];

test(`${HISTORIES} random histories of a schedule keep the ledger`, () => {
  const { failures, seen } = liveHistories(FIRST_SEED, HISTORIES);

  expect(failures.slice(0, 10)).toEqual([]);
  expect(KINDS.filter((kind) => (seen[kind] ?? 0) < Math.floor(HISTORIES / 1000))).toEqual([]);
}, 600_000);
