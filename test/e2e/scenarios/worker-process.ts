// A tenant's worker that a test can kill or freeze. It prints what it is given, and ends its runs on SIGUSR2.
import { startTenantWorker } from '../../support/tenant-worker';
import { EAGER_HEARTBEATS, handlers } from './handlers';

const [address = '', apiKey = ''] = process.argv.slice(2);
let isReleased = false;
process.on('SIGUSR2', () => (isReleased = true));

const { ignoresCancel, ...others } = handlers(() => isReleased);
void startTenantWorker(
  { address, apiKey },
  {
    ...others,
    async ignoresCancel(run, context) {
      console.log(`given ${run.idempotencyKey}`);
      await ignoresCancel!(run, context);
      console.log('reporting');
      return 'from the process';
    },
  },
  { ...EAGER_HEARTBEATS, identity: 'process', maxConcurrentActivityTaskExecutions: 1 },
).then((worker) => process.on('SIGTERM', () => void worker.stop().then(() => process.exit())));
