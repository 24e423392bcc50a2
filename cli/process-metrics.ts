import { createHmac } from 'node:crypto';
import { collectDefaultMetrics } from 'prom-client';
import { TZ_VERSION } from '../domain/calendar/zone';
import { gauge, registry } from '../temporal-config/metrics';
import type { Role } from './roles';

/** Tells two secrets apart, and is too short to help in guessing one. */
export function secretIdOf(secret: string): string {
  return createHmac('sha256', secret).update('secret-id').digest('hex').slice(0, 6);
}

/** What alerts and `neverlost doctor` compare between processes. */
export function exportProcess(process: {
  roles: readonly Role[];
  secret: string;
  checkReady(): Promise<void>;
}): void {
  collectDefaultMetrics({ register: registry });
  const same = { secret_id: secretIdOf(process.secret), tz_version: TZ_VERSION };
  gauge('info', 'One series for each role of this process.', ['role', ...Object.keys(same)], async () =>
    process.roles.map((role) => [{ role, ...same }, 1]),
  );
  gauge('ready', 'Whether /readyz would answer 200.', [], async () => [
    [
      {},
      await process.checkReady().then(
        () => 1,
        () => 0,
      ),
    ],
  ]);
  gauge('clock_seconds', "This process's clock when the scrape began.", [], async () => [
    [{}, Date.now() / 1000],
  ]);
}
