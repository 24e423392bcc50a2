import { once } from 'node:events';
import { basename, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '@temporalio/client';
import { NativeConnection, type Worker, type WorkerOptions } from '@temporalio/worker';
import type { TemporalTarget } from '../temporal-config/connection';
import { MEMO_WARN_BYTES } from '../temporal-config/dynamic-config';
import type { Log } from '../temporal-config/log';
import { PLATFORM_QUEUE } from '../temporal-config/names';
import { returnFromOutage } from './outages';
import { sinksWith } from './sinks';
import { TaskSlots } from './task-slots';
import { UntimedWorker } from './untimed-worker';

const PARENT_DIR = join(__dirname, '..');
/** The build writes it. This module runs both from dist/ and, in tests and benchmarks, from source. */
export const WORKFLOW_BUNDLE_PATH = join(
  PARENT_DIR,
  basename(PARENT_DIR) === 'dist' ? '' : 'dist',
  'workflow-bundle.js',
);

const RESTART_DELAY_MS = 1000;

/** Messages are small, so gzip would only cost both ends CPU. */
export const UNCOMPRESSED = { grpcCompression: { codec: 'none' } } as const;

export const TUNING = {
  // Holds the schedules and staged runs of a herd of 2,000. The rest replay, which short histories keep cheap.
  maxCachedWorkflows: 4000,
  // How long a killed worker's workflows wait for it before another worker may take them.
  stickyQueueScheduleToStartTimeout: '2s',
  maxConcurrentWorkflowTaskPolls: 24,
  // Jobs, and schedules that have left the cache, arrive on the shared queue.
  nonStickyToStickyPollRatio: 0.5,
  maxConcurrentActivityTaskPolls: 4,
  shutdownGraceTime: '2s',
  shutdownForceTime: '8s',
} satisfies Partial<WorkerOptions>;

export interface PlatformWorkerOptions extends TemporalTarget {
  client: Client;
  log: Log;
  activities: object;
  /** Only a gateway in this process can say so. Apart, the two do not share its CPU. */
  isHerdDraining(): boolean;
}

export interface PlatformWorker {
  stop(): Promise<void>;
  isRunning(): boolean;
}

interface RunningWorker {
  worker: Worker;
  /** Never rejects. */
  ended: Promise<void>;
}

/** Runs our workflows and activities until stopped, replacing a worker that fails or that an outage left asleep. */
export async function startPlatformWorker(options: PlatformWorkerOptions): Promise<PlatformWorker> {
  const { client, log } = options;
  const stopping = new AbortController();
  const stopped = once(stopping.signal, 'abort');
  let current = await runWorker(options);

  async function supervise(): Promise<void> {
    for (;;) {
      const watch = new AbortController();
      await Promise.race([stopped, current.ended, returnFromOutage(client, log, watch.signal)]);
      watch.abort();
      if (stopping.signal.aborted) return retire(current);
      try {
        const previous = current;
        current = await runWorker(options);
        log.info('Replaced the platform worker');
        void retire(previous);
      } catch (err) {
        log.warn({ err }, 'Could not start a new platform worker');
        await sleep(RESTART_DELAY_MS);
      }
    }
  }
  const supervised = supervise();

  return {
    isRunning: () => current.worker.getState() === 'RUNNING',
    stop() {
      stopping.abort();
      return supervised;
    },
  };
}

async function runWorker({
  connectionOptions,
  namespace,
  activities,
  log,
  isHerdDraining,
}: PlatformWorkerOptions): Promise<RunningWorker> {
  const connection = await NativeConnection.connect({
    ...connectionOptions,
    ...UNCOMPRESSED,
    payloadLimits: { memoWarnSize: MEMO_WARN_BYTES },
  });
  const slots = new TaskSlots(isHerdDraining);
  const worker = await UntimedWorker.create({
    ...TUNING,
    tuner: {
      workflowTaskSlotSupplier: slots,
      activityTaskSlotSupplier: { type: 'fixed-size', numSlots: 1000 },
      localActivityTaskSlotSupplier: { type: 'fixed-size', numSlots: 100 },
      nexusTaskSlotSupplier: { type: 'fixed-size', numSlots: 1 },
    },
    connection,
    namespace,
    activities,
    sinks: sinksWith(log, () => slots.noteRunEnded()),
    taskQueue: PLATFORM_QUEUE,
    workflowBundle: { codePath: WORKFLOW_BUNDLE_PATH },
  }).catch(async (error: unknown) => {
    await connection.close();
    throw error;
  });
  const ended = worker
    .run()
    .finally(() => connection.close())
    .catch((err: unknown) => log.error({ err }, 'The platform worker did not end cleanly'));
  return { worker, ended };
}

function retire({ worker, ended }: RunningWorker): Promise<void> {
  if (worker.getState() === 'RUNNING') worker.shutdown();
  return ended;
}
