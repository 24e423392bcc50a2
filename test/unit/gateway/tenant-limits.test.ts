import type { Tenant } from '../../../domain/tenant';
import { TenantLimits } from '../../../gateway/tenant-limits';

const tenant = { quotas: { openPolls: 10, dispatchPerSecond: 1000, dispatchBurst: 1000 } } as Tenant;

test.each([
  [100, 'at once', (stored: number) => stored === 0],
  [1000, 'once nearly all of them are stored', (stored: number) => stored > 950],
])('behind %i reports, a poll goes to Temporal %s', async (reports, _when, isRight) => {
  const limits = new TenantLimits(tenant, 1);
  let stored = 0;
  const store = () => new Promise(setImmediate).then(() => (stored += 1));
  const writes = Array.from({ length: reports }, () => limits.write(store));
  await Promise.resolve();

  expect(isRight(await limits.poll(tenant, async () => stored))).toBe(true);
  await Promise.all(writes);
});
