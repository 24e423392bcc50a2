import { setFlagsFromString } from 'node:v8';
import { bundleWorkflowCode, DefaultLogger, NativeConnection, Runtime } from '@temporalio/worker';
import { TUNING, UNCOMPRESSED } from '../../workers/platform-worker';
import { HEAP_GROWTH } from '../../workers/runtime';
import { WORKFLOW_SLOTS } from '../../workers/task-slots';
import { UntimedWorker } from '../../workers/untimed-worker';

/** The peer's workflow worker, built and tuned as the platform's is. */
async function main([address = '', taskQueue = '']: string[]): Promise<void> {
  setFlagsFromString(HEAP_GROWTH);
  const logger = new DefaultLogger('WARN');
  Runtime.install({ logger });
  const workflowsPath = require.resolve('./workflows.ts');
  const worker = await UntimedWorker.create({
    ...TUNING,
    maxConcurrentWorkflowTaskExecutions: WORKFLOW_SLOTS,
    connection: await NativeConnection.connect({ address, ...UNCOMPRESSED }),
    taskQueue,
    workflowBundle: await bundleWorkflowCode({ workflowsPath, preloadModules: [workflowsPath], logger }),
  });
  console.log('ready');
  await worker.run();
}

void main(process.argv.slice(2));
