import { NativeConnection } from '@temporalio/worker';
import { UntimedWorker } from '../../../workers/untimed-worker';

async function main([address, taskQueue = '']: string[]): Promise<void> {
  const connection = await NativeConnection.connect({ address });
  const workflowsPath = require.resolve('./workflow');
  const worker = await UntimedWorker.create({ connection, taskQueue, workflowsPath });
  await worker.run();
}

void main(process.argv.slice(2));
