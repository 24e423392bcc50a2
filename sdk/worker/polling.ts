import { IllegalStateError } from '@temporalio/common';
import { DefaultLogger, makeTelemetryFilterString, Runtime, Worker } from '@temporalio/worker';
import { Attempts, CLEAN_UP_MS } from './attempts';
import { connect, keyRefusal } from './connect';
import type { WorkerLog, WorkerSettings } from './options';

/** Temporal's SDK otherwise holds heartbeats back for 80% of the timeout. Ours are spaced already. */
const HEARTBEAT_THROTTLE_MS = 100;
/** How long the last reports of a shutdown may take, when the gateway is away. */
const REPORT_MS = 5000;
const KEY_CHECK_MS = 15_000;
const REPEAT_MS = 60_000;
/** True of every worker of ours. */
const NEEDLESS_WARNING = 'No workflows registered, not polling for workflow tasks';

export interface RunningWorker {
  /** Settles when the worker has stopped. Rejects if it gave up, as it does once its key is revoked. */
  ended: Promise<void>;
  /** Stops polling, lets handlers go on for `graceMs`, then aborts them and hands their runs back. */
  stop(): Promise<void>;
  /** Handlers that have not ended. After `ended`, those that ignored their signal. */
  readonly runningCount: number;
}

export async function startPolling(settings: WorkerSettings): Promise<RunningWorker> {
  const { queue, graceMs, log } = settings;
  installRuntime(log);
  const connection = await connect(settings);
  const attempts = new Attempts(settings);
  const worker = await Worker.create({
    connection,
    taskQueue: queue,
    identity: settings.identity,
    // `default` receives every activity type that is not registered, which here is all of them.
    activities: { default: attempts.take },
    maxConcurrentActivityTaskExecutions: settings.concurrency,
    activityTaskPollerBehavior: { type: 'simple-maximum', maximum: settings.pollers },
    maxHeartbeatThrottleInterval: HEARTBEAT_THROTTLE_MS,
    shutdownGraceTime: graceMs + CLEAN_UP_MS,
    shutdownForceTime: graceMs + CLEAN_UP_MS + REPORT_MS,
  }).catch(async (error: unknown) => {
    await connection.close();
    throw error;
  });

  let grace: NodeJS.Timeout | undefined;
  function drain(graceMs: number): void {
    grace ??= setTimeout(() => attempts.cutOffAll(), graceMs).unref();
    if (worker.getState() === 'RUNNING') worker.shutdown();
  }

  // Left to itself, Temporal's SDK retries a refused key in silence for minutes, and then never ends.
  let refusal: unknown;
  const keyChecks = setInterval(async () => {
    refusal ??= await keyRefusal(connection, settings);
    // No report would be accepted, so a grace period would be of no use.
    if (refusal) drain(0);
  }, KEY_CHECK_MS).unref();

  const ended = worker
    .run()
    .catch((error: unknown) => {
      if (!grace) throw error;
      log.warn('neverlost: stopped with reports unsent. Those runs will be delivered again.');
    })
    .finally(async () => {
      clearTimeout(grace);
      clearInterval(keyChecks);
      await connection.close();
      if (refusal) throw refusal;
    });

  return {
    ended,
    stop() {
      drain(graceMs);
      return ended;
    },
    get runningCount() {
      return attempts.runningCount;
    },
  };
}

/** The runtime is one per process. A program that has set up its own keeps it. */
function installRuntime(log: WorkerLog): void {
  // In an outage every poller reports every retry.
  const quietUntil = new Map<string, number>();
  const logger = new DefaultLogger('WARN', ({ message, meta }) => {
    const source = String(meta?.target ?? meta?.sdkComponent);
    if (message === NEEDLESS_WARNING || Date.now() < (quietUntil.get(source) ?? 0)) return;
    quietUntil.set(source, Date.now() + REPEAT_MS);
    log.warn(`neverlost: ${message} ${meta?.error ?? ''}`.trim());
  });
  const filter = makeTelemetryFilterString({ core: 'WARN', other: 'ERROR' });
  try {
    Runtime.install({ logger, shutdownSignals: [], telemetryOptions: { logging: { filter, forward: {} } } });
  } catch (error) {
    if (!(error instanceof IllegalStateError)) throw error;
  }
}
