/** `neverlost/sdk`: the client and the worker. */
export * from './client';
export { createClient } from './create-client';
export { NonRetryableError } from './worker/errors';
export type { WorkerLog, WorkerOptions } from './worker/options';
export type { RunningWorker } from './worker/polling';
export { runWorker, startWorker } from './worker/start';
