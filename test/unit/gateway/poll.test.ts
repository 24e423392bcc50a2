import type { Tenant } from '../../../domain/tenant';
import type { Call } from '../../../gateway/call';
import { poll } from '../../../gateway/poll';
import { TenantLimits } from '../../../gateway/tenant-limits';
import { until } from '../../support/until';

const quotas = { openPolls: 10, dispatchPerSecond: 1000, dispatchBurst: 1000 };
const tenant = { id: 'acme', quotas } as Tenant;

/** A poll that arrives behind reports which the store has yet to take. */
async function pollBehind(reports: number, deadlineMs = 60_000) {
  const limits = new TenantLimits(tenant, 1);
  let store!: () => void;
  const stored = new Promise<void>((resolve) => (store = resolve));
  for (let n = 0; n < reports; n++) void limits.write(() => stored);
  await new Promise(setImmediate);

  const waitingAtPoll: number[] = [];
  const within = (_bound: unknown, calls: () => unknown) => calls();
  const pollActivityTaskQueue = async () => (waitingAtPoll.push(limits.write.pendingCount), {});
  const client = {
    options: {},
    withAbortSignal: within,
    withDeadline: within,
    workflowService: { pollActivityTaskQueue },
  };
  const hangUp = new AbortController();
  const call = { client, tenant, limits, deadlineAt: Date.now() + deadlineMs, signal: () => hangUp.signal };
  const answer = poll(call as unknown as Call, { taskQueue: { name: 'default' } });
  await new Promise(setImmediate);
  return { answer, store, hangUp, waitingAtPoll };
}

test('a few waiting reports hold no poll back', async () => {
  const { answer, waitingAtPoll } = await pollBehind(100);
  await answer;
  expect(waitingAtPoll).toEqual([68]);
});

test('behind a pile of reports, a poll goes to Temporal once they are stored', async () => {
  const { store, waitingAtPoll } = await pollBehind(1000);
  store();
  await until('it has gone', () => waitingAtPoll.length > 0);
  expect(waitingAtPoll).toEqual([0]);
});

test('such a poll is answered empty before its deadline, or when its worker hangs up', async () => {
  const [expiring, abandoned] = [await pollBehind(1000, 5800), await pollBehind(1000)];
  abandoned.hangUp.abort();
  for (const { answer, waitingAtPoll } of [expiring, abandoned])
    expect([await answer, waitingAtPoll]).toEqual([{}, []]);
});
