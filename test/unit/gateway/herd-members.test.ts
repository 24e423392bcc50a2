import type { Tenant } from '../../../domain/tenant';
import type { Call } from '../../../gateway/call';
import { completeInTurn } from '../../../gateway/herd-members';
import { Herds } from '../../../gateway/herds';
import type { Ticket } from '../../../gateway/task-token';
import { TenantLimits } from '../../../gateway/tenant-limits';

beforeEach(() => jest.useFakeTimers());
afterEach(() => jest.useRealTimers());

const SIZE = 200;
const WRITE_MS = 60;

function parkedHerd() {
  const [herds, opensAt] = [new Herds(), Date.now()];
  const limits = new TenantLimits({ quotas: { dispatchPerSecond: 1, dispatchBurst: 1 } } as Tenant, 1);
  for (let n = 0; n < SIZE; n++) herds.noteParked(`run-${n}`, opensAt);
  const ticket = { herd: { queue: 'default', opensAt, holdUntilAt: Infinity } } as Ticket;
  const stored = jest.fn();
  const write = () => new Promise((done) => setTimeout(done, WRITE_MS)).then(stored);
  const complete = () => void completeInTurn({ limits, herds } as Call, ticket, write);
  return { herds, limits, complete, stored };
}

test('a herd drains until the completions that waited for it are stored', async () => {
  const { herds, limits, complete, stored } = parkedHerd();
  for (let n = 0; n < SIZE; n++) limits.herd.noteDelivery(500);
  for (let n = 0; n < SIZE; n++) complete();

  await jest.advanceTimersByTimeAsync(2500);
  expect(stored.mock.calls.length).toBeLessThan(SIZE);
  expect(herds.isDraining()).toBe(true);
  await jest.advanceTimersByTimeAsync(2500);
  expect(stored).toHaveBeenCalledTimes(SIZE);
  expect(herds.isDraining()).toBe(false);
});

test('a completion that did not wait slows nothing', async () => {
  const { herds, complete, stored } = parkedHerd();
  complete();
  await jest.advanceTimersByTimeAsync(WRITE_MS);
  expect(stored).toHaveBeenCalledTimes(1);
  expect(herds.isDraining()).toBe(false);
});
