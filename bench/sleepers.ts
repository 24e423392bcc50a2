import type { TestTenant } from '../test/support/tenant';
import { inParallel, range, repeated } from './load';

/** Half a day away, so that nothing fires while the lists are timed. */
export function reportSchedule(index: number): object {
  const hour = (new Date().getUTCHours() + 12) % 24;
  const labels = { team: `team-${index % 20}` };
  return { cron: `${index % 60} ${hour} * * *`, timezone: 'UTC', handler: 'work', labels };
}

export async function saveReportSchedules(tenant: TestTenant, from: number, to: number): Promise<void> {
  await inParallel(range(to).slice(from), (index) =>
    repeated(() => tenant.put(`/v1/schedules/report-${index}`, reportSchedule(index))),
  );
}
