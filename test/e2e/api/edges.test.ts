import { rawGateway } from '../../support/raw-gateway';
import { sharedStack } from '../../support/shared';
import { newTenant } from '../../support/tenant';
import { until } from '../../support/until';

test('a schedule whose first fire is in the year 9999 is saved, and still answers', async () => {
  const tenant = await newTenant();
  const startAt = '9999-12-31T23:59:59.000Z';
  await tenant.put('/v1/schedules/s', { every: '10s', handler: 'h' });
  expect((await tenant.put('/v1/schedules/s', { every: '1d', startAt, handler: 'h' })).body).toMatchObject({
    status: 'ACTIVE',
    nextFireAt: startAt,
  });
  expect((await tenant.post('/v1/schedules/s/pause', {})).body.status).toBe('PAUSED');
});

test('a completion-anchored schedule stays active when its next run is cancelled', async () => {
  const tenant = await newTenant();
  await tenant.put('/v1/schedules/s', { every: '19s', anchor: 'completion', handler: 'h' });
  const staged = await until('a run is staged', async () => (await tenant.get('/v1/runs')).body.items[0]);
  await tenant.post(`/v1/runs/${staged.id}/cancel`);
  const schedule = await until('the schedule has seen it', async () => {
    const { body } = await tenant.get('/v1/schedules/s');
    return body.lastRun && body;
  });
  expect(schedule).toMatchObject({ status: 'ACTIVE', lastRun: { state: 'CANCELED' } });
  await tenant.delete('/v1/schedules/s');
});

test('a page of runs whose errors come to more than 4 MiB is listed', async () => {
  const tenant = await newTenant();
  const retry = { maxAttempts: 10, initialBackoff: '1ms', multiplier: 1 };
  const jobs = Array.from({ length: 30 }, (_, index) => ({
    id: `j${index}`,
    delay: '0s',
    handler: 'h',
    retry,
  }));
  await tenant.post('/v1/jobs', { jobs });
  const door = rawGateway(sharedStack().gatewayAddress, tenant.key);
  // JSON writes each of these as six bytes.
  const failure = { message: '\u0001'.repeat(1000), stackTrace: '\u0001'.repeat(1500) };
  const failTen = async () => {
    for (let count = 0; count < 10; count++) {
      await door.call('RespondActivityTaskFailed', { taskToken: (await door.take()).taskToken, failure });
    }
  };
  await Promise.all(jobs.map(failTen));
  door.close();

  const page = await until('all are listed', async () => {
    const { body } = await tenant.get('/v1/runs?state=FAILED');
    return body.items.length === 30 && body;
  });
  expect(JSON.stringify(page).length).toBeGreaterThan(4 * 1024 * 1024);
});
