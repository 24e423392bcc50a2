import { setFlagsFromString } from 'node:v8';
import { type Logger, type LogLevel, makeTelemetryFilterString, Runtime } from '@temporalio/worker';
import type { Log } from '../temporal-config/log';
import { WORKFLOW_TYPES } from '../temporal-config/names';

/** The SDK's "info" is a worker's every change of state, which is our "debug". */
const LEVELS = { DEBUG: 'trace', INFO: 'debug', WARN: 'warn', ERROR: 'error' } as const;
const RETRY_LOG_TARGET = 'temporalio_client::retry';
/** Workflows leave the cache as old garbage, and by default V8 lets that grow to three times what is live. */
export const HEAP_GROWTH = '--heap-growing-percent=50';

/** Sends the SDK's logs to ours and leaves signals to us. Call it once, before the first worker. */
export function installTemporalRuntime(log: Log): void {
  setFlagsFromString(HEAP_GROWTH);
  const write: Logger['log'] = (level, message, meta = {}) => {
    // The SDK traces whole activations, and a failed run's error is its tenant's text: both can hold payloads.
    // A fault in a run's own code is still logged, as a failed workflow task.
    if (level === 'TRACE' || (meta.workflowType === WORKFLOW_TYPES.run && meta.error)) return;
    // A task token is a right to complete the task.
    const { error, taskToken, ...fields } = meta;
    // In an outage every poller reports every retry. The platform worker reports the outage once.
    const isRetry = fields.target === RETRY_LOG_TARGET;
    log[isRetry ? 'debug' : LEVELS[level]]({ ...fields, err: error }, message);
  };
  const at = (level: LogLevel): Logger['info'] => write.bind(undefined, level);
  Runtime.install({
    logger: {
      log: write,
      trace: at('TRACE'),
      debug: at('DEBUG'),
      info: at('INFO'),
      warn: at('WARN'),
      error: at('ERROR'),
    },
    shutdownSignals: [],
    telemetryOptions: {
      logging: { filter: makeTelemetryFilterString({ core: 'WARN', other: 'ERROR' }), forward: {} },
    },
  });
}
