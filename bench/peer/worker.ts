import { DefaultLogger, NativeConnection, Runtime, Worker } from '@temporalio/worker';
import { TUNING } from '../../workers/platform-worker';

/** The peer's workflow worker, tuned as the platform's is. */
async function main([address = '', taskQueue = '']: string[]): Promise<void> {
  Runtime.install({ logger: new DefaultLogger('WARN') });
  const connection = await NativeConnection.connect({ address });
  const workflowsPath = require.resolve('./workflows.ts');
  const worker = await Worker.create({ ...TUNING, connection, taskQueue, workflowsPath });
  console.log('ready');
  await worker.run();
}

void main(process.argv.slice(2));
