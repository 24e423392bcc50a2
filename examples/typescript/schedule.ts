// Gives work to any of the example workers. A wrong handler name or payload here does not compile.
//   npx tsx examples/typescript/schedule.ts
import { createClient } from 'neverlost/sdk';
import type { handlers } from './handlers.js';

async function main(): Promise<void> {
  const client = createClient<typeof handlers>();

  const schedule = await client.schedules.put('settlement-report', {
    cron: '0 2 * * *',
    timezone: 'America/New_York',
    handler: 'settle',
  });
  console.log(`${schedule.id} next fires at ${schedule.nextFireAt}`);

  const job = await client.jobs.put('expire-cart-8812', {
    delay: '5s',
    handler: 'expireCart',
    payload: { cartId: 8812 },
  });
  console.log(`${job.jobId} is due at ${job.scheduledAt}`);
}

void main();
