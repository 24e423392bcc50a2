// Compiled against the installed package, as CommonJS and as ESM, and never run.
// Each `@ts-expect-error` fails the build if its line compiles.
import { createClient, defineHandlers, type Delivery, isApiError, runWorker } from 'neverlost/sdk';
import { NeverlostClient, type Run, type RunState } from 'neverlost/sdk/client';

const handlers = defineHandlers({
  expireCart: ({ payload }: Delivery<{ cartId: number }>, { signal }) => [payload.cartId, signal.aborted],
  settle: async ({ payload }: Delivery<{ region?: string }>) => payload.region,
  ping() {},
});
void runWorker({ handlers });

export async function typed(): Promise<void> {
  const { jobs, schedules } = createClient<typeof handlers>();
  await jobs.put('a', { delay: '1m', handler: 'expireCart', payload: { cartId: 1 } });
  await jobs.put('a', { runAt: new Date(), handler: 'settle' });
  await schedules.put('a', { every: '1m', handler: 'ping', overlap: 'QUEUE' });
  await jobs.putMany([{ id: 'a', delay: '1m', handler: 'settle', payload: { region: 'eu' } }]);

  // @ts-expect-error No such handler.
  await jobs.put('a', { delay: '1m', handler: 'expirecart', payload: { cartId: 1 } });
  // @ts-expect-error The wrong type.
  await jobs.put('a', { delay: '1m', handler: 'expireCart', payload: { cartId: '1' } });
  // @ts-expect-error It needs a payload.
  await jobs.put('a', { delay: '1m', handler: 'expireCart' });
  // @ts-expect-error Another handler's payload.
  await schedules.put('a', { every: '1m', handler: 'settle', payload: { cartId: 1 } });
  // @ts-expect-error The wrong type, in a batch.
  await jobs.putMany([{ id: 'a', delay: '1m', handler: 'settle', payload: { region: 1 } }]);
  // @ts-expect-error No such policy.
  await schedules.put('a', { every: '1m', handler: 'ping', overlap: 'SOMETIMES' });
  // @ts-expect-error No such field.
  await schedules.put('a', { every: '1m', handler: 'ping', timeZone: 'UTC' });
}

export async function untyped(error: unknown): Promise<RunState[]> {
  const client = new NeverlostClient({ url: 'https://neverlost.test' });
  await client.jobs.put('a', { delay: '1m', handler: 'anything', payload: [1] });
  await client.schedules.put('a', await client.schedules.get('a'));
  const runs: Run[] = [];
  for await (const run of client.runs.list({ state: 'FAILED' })) runs.push(run);

  // @ts-expect-error No such state.
  client.runs.list({ state: 'BROKEN' });
  // @ts-expect-error No such code.
  isApiError(error, 'not-found');
  return runs.map(({ state }) => state);
}
