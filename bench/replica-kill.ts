// How late runs are when one of two replicas of a role is killed. Usage: tsx bench/replica-kill.ts [heartbeatTimeout]
import { setTimeout as sleep } from 'node:timers/promises';
import { ROLES } from '../cli/roles';
import { Stack } from '../test/support/stack';
import { newTenant } from '../test/support/tenant';
import { until } from '../test/support/until';

const SCHEDULES = 5;
const WINDOW_SECONDS = 6;
const SECONDS_BEFORE_KILL = 2;
const FROZEN_MS = 1100;
const heartbeatTimeout = process.argv[2] ?? '10s';

async function measure(stack: Stack): Promise<void> {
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
    console.log(
      `killed ${part?.name ?? 'nothing'}: the latest of ${lags.size} runs was ${Math.max(...lags.values())} ms late`,
    );
    await part?.start();
  }
  await worker.stop();
}

void Stack.start({ store: 'postgres', replicas: 2 }).then((stack) =>
  measure(stack).finally(() => stack.close()),
);
