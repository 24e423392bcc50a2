import { Context } from '@temporalio/activity';
import {
  DefaultLogger,
  NativeConnection,
  Runtime,
  type TLSConfig,
  Worker,
  type WorkerOptions,
} from '@temporalio/worker';
import { keepLine } from './program';

/** An activity's argument, with the handler that got it and when (epoch milliseconds). */
export interface Delivery extends Record<string, any> {
  handler: string;
  receivedAt: number;
}

export type Handlers = Record<string, (run: any, context: Context) => unknown>;

export interface TenantWorkerOptions extends Partial<WorkerOptions> {
  queue?: string;
}

export interface TenantWorker {
  deliveries: Delivery[];
  /** An orderly shutdown: running handlers are cancelled, and those that go on are abandoned. */
  stop(): Promise<void>;
}

/** Every worker of this process that has not been stopped. */
export const runningWorkers = new Set<TenantWorker>();

let isRuntimeInstalled = false;

export function installQuietRuntime(): void {
  if (isRuntimeInstalled) return;
  isRuntimeInstalled = true;
  Runtime.install({
    logger: new DefaultLogger('WARN', ({ message, meta }) =>
      keepLine('tenant worker', `${message} ${meta?.error ?? ''}`),
    ),
    shutdownSignals: [],
    telemetryOptions: { logging: { filter: { core: 'WARN', other: 'ERROR' }, forward: {} } },
  });
}

/** A plain Temporal activity worker on the gateway. It does not heartbeat unless its handlers do. */
export async function startTenantWorker(
  gateway: { address: string; apiKey: string; tls?: TLSConfig },
  handlers: Handlers,
  { queue = 'default', ...options }: TenantWorkerOptions = {},
): Promise<TenantWorker> {
  installQuietRuntime();
  const deliveries: Delivery[] = [];
  const stopping = new AbortController();
  // Without this, a handler that never ends would keep its worker, and the test, from ending.
  const abandoned = new Promise<never>((_resolve, reject) => {
    stopping.signal.onabort = () => reject(new Error('The worker was stopped'));
  });
  abandoned.catch(() => undefined);

  const activities = Object.entries(handlers).map(([handler, handle]) => [
    handler,
    (run: object) => {
      deliveries.push({ ...run, handler, receivedAt: Date.now() });
      return Promise.race([handle(run, Context.current()), abandoned]);
    },
  ]);
  const connection = await NativeConnection.connect({ tls: false, ...gateway });
  const worker = await Worker.create({
    connection,
    taskQueue: queue,
    activities: Object.fromEntries(activities),
    ...options,
  }).catch(async (error) => {
    await connection.close();
    throw error;
  });
  const ended = worker
    .run()
    .finally(() => connection.close())
    .catch((error) => keepLine('tenant worker', String(error)));

  const tenantWorker = {
    deliveries,
    async stop() {
      if (!runningWorkers.delete(tenantWorker)) return;
      if (worker.getState() === 'RUNNING') worker.shutdown();
      const abandon = setTimeout(() => stopping.abort(), 1000);
      let giveUp: NodeJS.Timeout | undefined;
      // A worker whose gateway is gone retries its last reports for a long time.
      await Promise.race([ended, new Promise((resolve) => (giveUp = setTimeout(resolve, 10_000)))]);
      clearTimeout(abandon);
      clearTimeout(giveUp);
    },
  };
  runningWorkers.add(tenantWorker);
  return tenantWorker;
}
