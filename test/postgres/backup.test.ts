import { cpSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { Stack, type Store } from '../support/stack';
import { retried } from '../support/steady-load';
import { newTenant } from '../support/tenant';
import { until } from '../support/until';

/** The procedures of docs/upkeep.md. Each gives the folder that holds the data, and its copy. */
const BACKUPS: Record<Store, (stack: Stack) => Promise<{ live: string; copy: string }>> = {
  async sqlite(stack) {
    const copy = `${stack.dataDir}-backup`;
    await stack.platform.stop();
    await stack.temporal.stop();
    cpSync(stack.dataDir, copy, { recursive: true });
    await stack.startAll();
    return { live: stack.dataDir, copy };
  },
  async postgres(stack) {
    const { postgres } = stack.cluster!;
    const copy = join(postgres.dir, 'backup');
    await postgres.run('pg_basebackup', '--checkpoint=fast', '--pgdata', copy);
    return { live: postgres.dataDir, copy };
  },
};

test.each(['sqlite', 'postgres'] as const)(
  'on %s a restore brings back what was saved, repeats later runs with their keys, and accounts for every fire',
  async (store) => {
    const stack = await Stack.start({ store });
    const tenant = await newTenant(stack);
    const get = (path: string) => retried(() => tenant.get(`/v1/${path}`));
    await tenant.put('/v1/schedules/tick', {
      every: '2s',
      handler: 'work',
      overlap: 'ALLOW',
      queue: 'ticks',
    });
    await tenant.put('/v1/jobs/before', { delay: '0s', handler: 'work' });
    const { live, copy } = await BACKUPS[store](stack);

    await retried(() => tenant.put('/v1/jobs/after', { delay: '1d', handler: 'work' }));
    const first = await tenant.worker({ work: () => 'done' });
    await until('the job has run', async () => (await get('jobs/before')).body.state === 'SUCCEEDED');
    await first.stop();

    await stack.killAll();
    rmSync(live, { recursive: true });
    renameSync(copy, live);
    await stack.startAll();
    const restoredAt = Date.now();

    const second = await tenant.worker({ work: () => 'done' });
    const ticks = await tenant.worker({ work: () => 'done' }, { queue: 'ticks' });
    await until('the job runs again', () => second.deliveries.length > 0, 60_000);
    expect(second.deliveries[0]!.idempotencyKey).toBe(first.deliveries[0]!.idempotencyKey);
    expect((await get('jobs/after')).status).toBe(404);
    await until(
      'the schedule fires',
      () => ticks.deliveries.some((run) => Date.parse(run.scheduledAt) > restoredAt),
      60_000,
    );
    await until('every fire has a record', async () => {
      const { body } = await get(`schedules/tick/audit?to=${new Date(restoredAt).toISOString()}`);
      return body.fires > 0 && body.accounted === body.fires;
    });
    await Promise.all([second.stop(), ticks.stop()]);
    await stack.close();
  },
  240_000,
);
