// A worker on neverlost's SDK, which heartbeats and drains by itself.
//   npx tsx examples/typescript/worker.ts
import { runWorker, SetupError } from 'neverlost/sdk';
import { handlers } from './handlers.js';

runWorker({ handlers, graceMs: Number(process.env.GRACE_SECONDS ?? 20) * 1000 }).catch((error: unknown) => {
  console.error(error instanceof SetupError ? error.message : error);
  process.exitCode = 1;
});
