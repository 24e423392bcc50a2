import { Webhook } from 'standardwebhooks';
import { Stack } from '../support/stack';
import { newTenant } from '../support/tenant';
import { until } from '../support/until';
import { startReceiver } from '../support/webhook';

test("a rotation keeps a run's report, a cursor and webhooks good, until the previous secret is dropped", async () => {
  const stack = await Stack.start({ env: { NEVERLOST_WEBHOOK_ALLOW: '127.0.0.1/32' } });
  const [tenant, receiver] = await Promise.all([newTenant(stack), startReceiver()]);
  const before = (await tenant.patch('/v1/tenant', { alertWebhook: receiver.url })).body;
  let finish: (result: string) => void;
  const worker = await tenant.worker({
    hold: () => new Promise((resolve) => (finish = resolve)),
    fail: () => Promise.reject(new Error('No')),
  });
  await tenant.put('/v1/jobs/held', { delay: '0s', handler: 'hold', heartbeatTimeout: 'off' });
  await tenant.put('/v1/jobs/later', { delay: '1d', handler: 'hold' });
  await until('the run is in flight', () => worker.deliveries.length > 0);
  const cursor = await until(
    'there is a cursor',
    async () => (await tenant.get('/v1/jobs?limit=1')).body.nextCursor,
  );
  const nextPage = async () => (await tenant.get(`/v1/jobs?limit=1&cursor=${cursor}`)).status;

  Object.assign(stack.env, { NEVERLOST_SECRET: 'the new secret', NEVERLOST_PREVIOUS_SECRET: stack.secret });
  await stack.platform.restart();
  finish!('done');
  await until(
    'the report is taken',
    async () => (await tenant.get('/v1/jobs/held')).body.result === 'done',
    60_000,
  );
  expect(worker.deliveries).toHaveLength(1);
  expect(await nextPage()).toBe(200);

  await tenant.put('/v1/jobs/failing', { delay: '0s', handler: 'fail', retry: { maxAttempts: 1 } });
  const { body, headers } = await until('an alert is posted', () => receiver.received[0], 60_000);
  const after = (await tenant.get('/v1/tenant')).body;
  expect(after.webhookSecret).not.toBe(before.webhookSecret);
  for (const { webhookSecret } of [before, after]) {
    expect(new Webhook(webhookSecret).verify(body, headers)).toMatchObject({ jobId: 'failing' });
  }

  await worker.stop();
  stack.env.NEVERLOST_PREVIOUS_SECRET = undefined;
  await stack.platform.restart();
  expect(await nextPage()).toBe(400);
  await receiver.close();
});
