// A worker on Temporal's TypeScript SDK alone, with nothing from neverlost.
//   NEVERLOST_API_KEY=$(cat .neverlost/api.key) npx tsx examples/typescript/plain-worker.ts
import { ApplicationFailure, Context, sleep } from '@temporalio/activity';
import { NativeConnection, Worker } from '@temporalio/worker';

interface Run<Payload> {
  idempotencyKey: string;
  scheduledAt: string;
  payload: Payload;
}

const gateway = process.env.NEVERLOST_GATEWAY ?? '127.0.0.1:7244';
const queue = process.env.NEVERLOST_QUEUE ?? 'default';

async function expireCart({ payload, idempotencyKey }: Run<{ cartId?: number }>): Promise<object> {
  if (!payload.cartId) throw ApplicationFailure.nonRetryable('payload.cartId is missing');
  return { expired: payload.cartId, idempotencyKey };
}

async function settle({ payload, scheduledAt }: Run<{ seconds?: number }>): Promise<object> {
  console.log(`Settling ${scheduledAt}`);
  // This sleep throws on a cancel, and at the end of a shutdown's grace period. Let that error out:
  // Temporal's SDK reports the first as a cancel and the second as WorkerShutdown.
  await sleep((payload.seconds ?? 1) * 1000);
  return { settled: scheduledAt };
}

async function missingHandler(): Promise<never> {
  const name = Context.current().info.activityType;
  throw new Error(`No handler "${name}" on this worker. Add it to every worker of queue "${queue}".`);
}

/** A cancel arrives in the answer to a heartbeat, so these go on even with `heartbeatTimeout: "off"`. */
function heartbeating<Input>(handler: (run: Input) => Promise<object>): (run: Input) => Promise<object> {
  return (run) => {
    const context = Context.current();
    const { heartbeatTimeoutMs, startToCloseTimeoutMs } = context.info;
    const timeoutMs = heartbeatTimeoutMs || Math.min(startToCloseTimeoutMs, 60_000);
    const timer = setInterval(() => context.heartbeat(), timeoutMs / 3);
    return handler(run).finally(() => clearInterval(timer));
  };
}

async function main(): Promise<void> {
  const connection = await NativeConnection.connect({
    address: gateway.replace('https://', ''),
    apiKey: process.env.NEVERLOST_API_KEY,
    // Unless told otherwise, Temporal's SDKs turn TLS on when they are given a key.
    tls: gateway.startsWith('https://'),
  }).catch((error: Error) => {
    console.error(`Cannot use the gateway at ${gateway}. Check NEVERLOST_GATEWAY and NEVERLOST_API_KEY.`);
    console.error(error.message);
    process.exit(1);
  });
  const worker = await Worker.create({
    connection,
    taskQueue: queue,
    activities: { expireCart, settle: heartbeating(settle), default: missingHandler },
    maxConcurrentActivityTaskExecutions: 1000,
    activityTaskPollerBehavior: { type: 'simple-maximum', maximum: 50 },
    // Otherwise heartbeats are held back for 80% of the timeout.
    maxHeartbeatThrottleInterval: '100ms',
    shutdownGraceTime: Number(process.env.GRACE_SECONDS ?? 20) * 1000,
  });
  console.log(`polling queue "${queue}" at ${gateway}`);
  // Resolves after SIGTERM or SIGINT, once the handlers have ended.
  await worker.run();
  await connection.close();
}

void main();
