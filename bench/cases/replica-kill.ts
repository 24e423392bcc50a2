import { setTimeout as sleep } from 'node:timers/promises';
import { ROLES } from '../../cli/roles';
import { Stack } from '../../test/support/stack';
import { newTenant } from '../../test/support/tenant';
import { until } from '../../test/support/until';
import type { Case } from '../bench-case';
import type { Report } from '../report';

const SCHEDULES = 5;
const WINDOW_SECONDS = 6;
const SECONDS_BEFORE_KILL = 2;
const FROZEN_MS = 1100;
/** A lost hand-off is found only by this timeout. */
const heartbeatTimeout = '10s';

async function measure(report: Report, stack: Stack): Promise<void> {
  const tenant = await newTenant(stack);
  const worker = await tenant.worker({ work: () => 'done' });
  const schedule = {
    every: '1s',
    handler: 'work',
    overlap: 'ALLOW',
    misfire: { policy: 'RUN_ALL' },
    heartbeatTimeout,
  };
  for (let n = 0; n < SCHEDULES; n++) await tenant.put(`/v1/schedules/tick-${n}`, schedule);
  await until('runs flow', () => worker.deliveries.length > 3 * SCHEDULES);

  // Both replicas take a turn, since the tenant's worker is connected to only one gateway.
  for (const part of [undefined, ...ROLES.flatMap((role) => stack.replicas[role])]) {
    const fromAt = Date.now();
    await sleep(SECONDS_BEFORE_KILL * 1000);
    // Held still through a fire, it dies with work in its hands, which is the worst case.
    part?.freeze();
    await sleep(FROZEN_MS);
    await part?.kill();
    const lags = new Map<string, number>();
    await until(
      'every fire of the window has run',
      () => {
        for (const { runId, scheduledAt, receivedAt } of worker.deliveries) {
          const sinceMs = Date.parse(scheduledAt) - fromAt;
          if (sinceMs < 0 || sinceMs >= WINDOW_SECONDS * 1000 || lags.has(runId)) continue;
          lags.set(runId, receivedAt - Date.parse(scheduledAt));
        }
        return lags.size === SCHEDULES * WINDOW_SECONDS;
      },
      300_000,
    );
    const name = `Latest of ${lags.size} runs after killing ${part?.name ?? 'nothing'}, ms`;
    report.value(name, Math.max(...lags.values()), { atMost: 15_000 });
    await part?.start();
  }
  await worker.stop();
}

/** Always on PostgreSQL, with two replicas of each role. */
export const replicaKill: Case = async ({ report }) => {
  const stack = await Stack.start({ store: 'postgres', replicas: 2 });
  await measure(report, stack).finally(() => stack.close());
};
