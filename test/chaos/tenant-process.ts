/** A tenant's worker, as a process of its own. It writes down every delivery before it does anything else. */
import { appendFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { stableFraction } from '../../domain/calendar/spread';
import { startWorker } from '../../sdk';
import type { Receipt } from './receipts';

const FAILING_SHARE = 0.04;

void startWorker({
  pollers: 10,
  handlers: {
    async work(delivery, { signal }) {
      const receipt = { ...delivery, receivedAt: Date.now() } as Receipt;
      appendFileSync(process.argv[2]!, `${JSON.stringify(receipt)}\n`);
      await sleep(receipt.payload.workMs, undefined, { signal });
      if (stableFraction(`${receipt.runId}~${receipt.attempt}`) < FAILING_SHARE) throw new Error('Bad luck');
    },
  },
}).then(() => console.log('tenant worker is ready'));
