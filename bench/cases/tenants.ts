import { rawGateway } from '../../test/support/raw-gateway';
import { newTenant, type TestTenant } from '../../test/support/tenant';
import type { Case } from '../bench-case';
import { cpuMs, residentMb } from '../cost';
import { inParallel, ok, range, sleepUntil, timed, wholeSecondIn } from '../load';
import { Handler, percentile, tally } from '../receipts';
import { withRig } from '../rig';
import { neverlostSide } from '../sides';

const [TENANTS, POLLING, POLLS_EACH] = [3000, 300, 5];
const SAMPLES = 100;
const IDLE_MS = 60_000;

/** Jobs due at once, ten a second, so that each meets an idle system. */
async function sample(
  tenant: TestTenant,
  handler: Handler,
  prefix: string,
): Promise<{ callMs: number; lagMs: number }> {
  const startAt = Date.now();
  const calls = await Promise.all(
    range(SAMPLES).map(async (index) => {
      await sleepUntil(startAt + index * 130);
      return timed(() => ok(tenant.put(`/v1/jobs/${prefix}-${index}`, { delay: '0s', handler: 'work' })));
    }),
  );
  const { lagsMs } = tally(await handler.collect(SAMPLES, ({ id }) => id.startsWith(prefix)), SAMPLES);
  return { callMs: percentile(calls, 0.5), lagMs: percentile(lagsMs, 0.5) };
}

export const tenants: Case = ({ report }) =>
  withRig('neverlost', async ({ stack, tenant, settled }) => {
    const platform = [stack.gateway.pid];
    const handler = await Handler.start(stack, tenant.key);
    await sample(tenant, handler, 'warm');
    const alone = await sample(tenant, handler, 'alone');

    const emptyMb = residentMb(platform);
    const all = await inParallel(range(TENANTS - 1), () => newTenant(stack));
    await settled();
    const tenantsMb = residentMb(platform);
    let isPolling = true;
    const doors = all
      .slice(0, POLLING)
      .map(({ key }) => rawGateway(stack.gatewayAddress, key, { 'grpc.use_local_subchannel_pool': 1 }));
    const polls = doors.flatMap((door) =>
      range(POLLS_EACH).map(async () => {
        while (isPolling) {
          const { code, details } = await door.poll('default', 70_000);
          if (code !== 0 && isPolling) throw new Error(`A poll failed: ${details}`);
        }
      }),
    );
    await sleepUntil(Date.now() + 3000);
    await settled();
    const pollsMb = residentMb(platform);
    const crowded = await sample(tenant, handler, 'crowded');

    await settled();
    const before = [cpuMs(platform), cpuMs([stack.temporal.pid])];
    await sleepUntil(Date.now() + IDLE_MS);
    const [idle = NaN, serverIdle = NaN] = [cpuMs(platform), cpuMs([stack.temporal.pid])].map(
      (ms, index) => ((ms - (before[index] ?? 0)) * 100) / IDLE_MS,
    );
    isPolling = false;
    await stack.killAll();
    await Promise.all(polls);
    for (const door of doors) door.close();

    const name = '3,000 tenants, 300 polling';
    report.share(`${name}, beside one: median lag of a new job, ms`, crowded.lagMs, alone.lagMs, {
      atMost: 1.5,
    });
    report.share(`${name}, beside one: median time to save it, ms`, crowded.callMs, alone.callMs, {
      atMost: 1.5,
    });
    report.value(`${name}: idle platform, % of a core`, idle, { atMost: 10 });
    report.value(`${name}: idle Temporal server, % of a core`, serverIdle);
    report.value('Platform memory per tenant, KB', ((tenantsMb - emptyMb) * 1024) / TENANTS);
    report.value(
      'Platform memory per open poll, KB',
      ((pollsMb - tenantsMb) * 1024) / (POLLING * POLLS_EACH),
    );
  });

export const rate: Case = ({ report }) =>
  withRig('neverlost', async ({ stack, tenant: unlimited, settled }) => {
    const arrivals = async (tenant: TestTenant): Promise<number[]> => {
      await neverlostSide(tenant).addJobs(
        range(70).map((index) => `job-${index}`),
        wholeSecondIn(-1000),
      );
      await settled();
      const receipts = await (await Handler.start(stack, tenant.key)).collect(70, () => true);
      return receipts.map(({ receivedAt }) => receivedAt - (receipts[0]?.receivedAt ?? NaN));
    };
    const limited = await arrivals(
      await newTenant(stack, { quotas: { dispatchPerSecond: 5, dispatchBurst: 20 } }),
    );
    const free = await arrivals(unlimited);
    const [burstMs = NaN, secondMs = NaN, lastMs = NaN] = [limited[19], limited[20], limited[69]];
    const perSecond = (49 * 1000) / (lastMs - secondMs);
    report.share(
      'Burst of 20 at 5 a second, beside no limit: the 20th of 70 jobs, ms',
      burstMs,
      free[19] ?? NaN,
    );
    report.share('The same: the 70th, ms', lastMs, free[69] ?? NaN);
    report.value(
      'The same: the 70th, off the 10 s that the limit implies, %',
      Math.abs(lastMs - 10_000) / 100,
      { atMost: 10 },
    );
    report.value('The same: the rate after the burst, off 5 a second, %', Math.abs(perSecond - 5) * 20, {
      atMost: 10,
    });
  });
