import { Worker } from '@temporalio/worker';

/**
 * A worker without the SDK's limit of 5 s on each call into workflow code. That limit counts the time in
 * which the process stood still, and Node 20 aborts when it strikes inside a promise's callback. Node also
 * starts a thread to time each call. The SDK's only option for this is its debug mode, which moves workflows
 * to the main thread and still starts those threads.
 */
export class UntimedWorker extends Worker {
  protected static override createWorkflowCreator: typeof Worker.createWorkflowCreator = (
    bundle,
    options,
    logger,
  ) =>
    super.createWorkflowCreator(
      bundle,
      { ...options, isolateExecutionTimeoutMs: undefined as never },
      logger,
    );
}
