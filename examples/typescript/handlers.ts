import { setTimeout as sleep } from 'node:timers/promises';
import { defineHandlers, type Delivery, NonRetryableError } from 'neverlost/sdk';

export const handlers = defineHandlers({
  async expireCart({ payload, idempotencyKey }: Delivery<{ cartId: number }>) {
    if (!payload.cartId) throw new NonRetryableError('payload.cartId is missing');
    // A run can be delivered twice. Store the key with the effect, and skip a key that is stored already.
    return { expired: payload.cartId, idempotencyKey };
  },

  async settle({ payload, scheduledAt }: Delivery<{ seconds?: number }>, { signal }) {
    console.log(`Settling ${scheduledAt}`);
    // Stands for long work. Give the signal to whatever you await.
    await sleep((payload.seconds ?? 1) * 1000, undefined, { signal });
    return { settled: scheduledAt };
  },
});
