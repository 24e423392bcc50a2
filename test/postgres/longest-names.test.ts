import { ALERT_TYPES } from '../../domain/api/alert';
import { scheduleWorkflowId } from '../../domain/ids';
import { TRIGGERS } from '../../domain/run/run';
import { Stack } from '../support/stack';
import { newTenant } from '../support/tenant';
import { until } from '../support/until';

const name = (start: string) => start.padEnd(64, 'n');
const id = (start: string) => start.padEnd(100, 'i');
const LONG_WAIT_MS = 60_000;

// PostgreSQL ends ids and keywords at 255 characters. SQLite has no such limit, and would hide a fault.
test('the longest names make every kind of run and of alert', async () => {
  const stack = await Stack.start({ env: { NEVERLOST_UNCLAIMED_AFTER: '2s' } });
  const tenant = await newTenant(stack, { id: name('tenant') });
  const [queue, succeed, fail] = [name('queue'), name('succeed'), name('fail')];
  await tenant.worker({ [succeed]: () => 'done', [fail]: () => Promise.reject(new Error('No')) }, { queue });
  const idempotent = { 'Idempotency-Key': 'k'.repeat(255) };
  async function accepted(...[method, path, body]: ['put' | 'post', string, object?]) {
    const answer = await tenant[method](`/v1/${path}`, body, method === 'post' ? idempotent : undefined);
    expect([answer.status < 300, answer.body]).toEqual([true, expect.anything()]);
    return answer.body;
  }
  const runs = async (query: string) => (await tenant.get(`/v1/runs?limit=100&${query}`)).body.items;
  const firstRun = (query: string) =>
    until(`there is a run with ${query}`, async () => (await runs(query))[0], LONG_WAIT_MS);

  const failing = { queue, handler: fail, retry: { maxAttempts: 1 } };
  const unclaimed = { queue: name('nobody'), handler: succeed };
  const yearly = { cron: '@yearly', timezone: 'America/Argentina/ComodRivadavia', queue, handler: succeed };
  await accepted('put', `schedules/${id('yearly')}`, yearly);
  await accepted('put', `schedules/${id('stopped')}`, yearly);
  await accepted('put', `schedules/${id('failing')}`, { every: '2s', maxRuns: 1, ...failing });
  await accepted('put', `schedules/${id('skipping')}`, { every: '2s', ...unclaimed });
  await accepted('put', `jobs/${id('failing')}`, { delay: '0s', ...failing });
  await accepted('put', `jobs/${id('expiring')}`, { delay: '0s', expiresAfter: '1s', ...unclaimed });
  await accepted('post', `schedules/${id('yearly')}/runs`);
  await accepted('post', `schedules/${id('yearly')}/backfills`, {
    from: '2020-01-01T00:00:00Z',
    to: '2021-01-01T00:00:00Z',
  });
  await stack.client.workflow.getHandle(scheduleWorkflowId(tenant.id, id('stopped'))).terminate();

  for (const owner of [`scheduleId=${id('failing')}`, `jobId=${id('failing')}`]) {
    const retry = await accepted('post', `runs/${(await firstRun(`${owner}&state=FAILED`)).id}/retry`);
    await until('the retry ends', async () => (await tenant.get(`/v1/runs/${retry.id}`)).body.endedAt);
  }
  await firstRun(`scheduleId=${id('skipping')}&state=SKIPPED_OVERLAP`);
  await firstRun(`jobId=${id('expiring')}&state=MISSED`);
  await until('every trigger has a run that a worker took', async () => {
    const taken = [...(await runs('state=SUCCEEDED')), ...(await runs('state=FAILED'))];
    expect(new Set(taken.map(({ trigger }) => trigger))).toEqual(new Set(TRIGGERS));
    return true;
  });
  await until(
    'every type of alert is listed',
    async () => {
      const { items } = (await tenant.get('/v1/alerts?limit=100')).body;
      expect(new Set(items.map(({ type }: any) => type))).toEqual(new Set(ALERT_TYPES));
      return true;
    },
    LONG_WAIT_MS,
  );
}, 240_000);
