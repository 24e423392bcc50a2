import { setTimeout as sleep } from 'node:timers/promises';
import { type Delivery, startWorker } from '../../sdk';

const HANDLER_MS = 800;
const FLUSH_MS = 500;

let lines = '';
setInterval(() => {
  if (lines) process.stdout.write(lines);
  lines = '';
}, FLUSH_MS);

async function work({ scheduleId, jobId, scheduledAt, covers }: Delivery): Promise<void> {
  lines += `got ${scheduleId ?? jobId} ${Date.parse(scheduledAt)} ${Date.now()} ${covers?.count ?? 1}\n`;
  await sleep(HANDLER_MS);
}

// The SDK's worker with its defaults, for both sides.
void startWorker({ handlers: { work } }).then(() => console.log('ready'));
