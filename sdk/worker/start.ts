import { onStopSignal } from '../stop-signals';
import { settingsOf, type WorkerOptions } from './options';
import type { RunningWorker } from './polling';
import { queueWarnings } from './queue-check';

const STOP_SIGNALS = ['SIGINT', 'SIGTERM'] as const;
const EXIT_DELAY_MS = 1000;

/** Starts a worker inside a program that has its own shutdown, which must call `stop`. */
export async function startWorker(options: WorkerOptions): Promise<RunningWorker> {
  const settings = settingsOf(options);
  const { queue, address, handlers, log } = settings;
  // Loaded here, so that a program that only schedules never loads Temporal's native module.
  const { startPolling } = require('./polling') as typeof import('./polling'); // eslint-disable-line @typescript-eslint/no-require-imports
  const worker = await startPolling(settings);
  log.info(`neverlost: polling queue "${queue}" at ${address} for ${[...handlers.keys()].join(', ')}`);
  void queueWarnings(settings).then((lines) => lines.forEach((line) => log.warn(`neverlost: ${line}`)));
  return worker;
}

/** Runs a worker until SIGTERM or SIGINT, and resolves once it has drained. A second signal exits at once. */
export async function runWorker(options: WorkerOptions): Promise<void> {
  const { log = console } = options;
  const worker = await startWorker(options);
  function drain(signal: NodeJS.Signals): void {
    log.info(`neverlost: ${signal}, draining ${worker.runningCount} running`);
    // `ended` is awaited below, so its failure is not lost.
    worker.stop().catch(() => undefined);
  }
  const stopListening = onStopSignal(STOP_SIGNALS, drain, () => process.exit(1));
  try {
    await worker.ended;
  } finally {
    stopListening();
    // Their runs are being delivered elsewhere, and only the end of the process can stop them here.
    if (worker.runningCount > 0) {
      log.warn(`neverlost: exiting, since ${worker.runningCount} running ignored their abort signal`);
      setTimeout(() => process.exit(), EXIT_DELAY_MS).unref();
    }
  }
}
