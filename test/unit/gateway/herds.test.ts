import { Herds } from '../../../gateway/herds';

beforeEach(() => jest.useFakeTimers());
afterEach(() => jest.useRealTimers());

function park(herds: Herds, count: number, opensAt: number) {
  return Array.from({ length: count }, (_, n) => herds.noteParked(`run-${n}`, opensAt + (n % 1000))).flat();
}

test('every run of a herd is named once, and none of a smaller crowd', () => {
  const herds = new Herds();
  expect(park(herds, 99, 1000)).toEqual([]);
  expect(park(herds, 150, 2000)).toEqual(Array.from({ length: 150 }, (_, n) => `run-${n}`));
});

test.each([
  ['a herd', 150, 500, true],
  ['a steady load', 99, 500, false],
  ['a herd that is half a minute late', 150, 30_000, false],
  ['a herd so large that it takes that long', 20_000, 30_000, true],
  ['any herd that is a minute and a half late', 50_000, 90_000, false],
])('a delivery of %s', (_what, size, lagMs, isDraining) => {
  const herds = new Herds();
  park(herds, size, 1000);
  herds.noteProgress(1000, lagMs);
  jest.advanceTimersByTime(900);
  expect(herds.isDraining()).toBe(isDraining);
  jest.advanceTimersByTime(100);
  expect(herds.isDraining()).toBe(false);
});
