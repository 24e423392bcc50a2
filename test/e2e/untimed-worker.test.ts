import { randomUUID } from 'node:crypto';
import { typescriptProgram } from '../support/program';
import { sharedClient, sharedStack } from '../support/shared';

test("a worker's process outlives a stall that is longer than the SDK's limit", async () => {
  const taskQueue = randomUUID();
  const worker = typescriptProgram('test/support/stalling/worker.ts', [
    sharedStack().temporalAddress,
    taskQueue,
  ]);
  const options = {
    taskQueue,
    workflowId: taskQueue,
    workflowTaskTimeout: 60_000,
    workflowRunTimeout: 60_000,
  };
  const handle = await sharedClient().workflow.start('stall', { ...options, args: [5500] });
  expect(await Promise.race([handle.result(), worker.exited.then(() => worker.output)])).toBe('timed-out');
});
