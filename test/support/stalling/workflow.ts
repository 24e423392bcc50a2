import { CancellationScope } from '@temporalio/workflow';

/** Stands still inside a promise's callback, as the workflows of a frozen process do. */
export function stall(ms: number): Promise<string> {
  return CancellationScope.nonCancellable(async () => {
    await Promise.resolve();
    return Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
  });
}
