import { onStopSignal } from '../sdk/stop-signals';
import { createLog, type Log } from '../temporal-config/log';
import { installTemporalRuntime } from '../workers/runtime';
import { startPlatform } from './platform';
import type { Role } from './roles';
import { readSettings } from './settings';
import { welcome } from './welcome';

const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
const STOP_TIMEOUT_MS = 25_000;

/** Runs the roles until a signal, then drains them and ends the process. */
export async function start(roles: readonly Role[]): Promise<never> {
  const settings = readSettings(process.env);
  const log = createLog(settings.logLevel);
  if (roles.includes('worker')) installTemporalRuntime(log);

  // Until here a signal just ends the process: there is nothing to drain, and the embedded server follows.
  const platform = await startPlatform({ settings, roles, log });
  const signalled = nextStopSignal(log);
  console.log(welcome(platform, settings));

  const failure = await Promise.race([signalled, platform.failed ?? signalled]);
  if (failure) log.fatal({ err: failure }, 'The embedded Temporal server would not start again');
  setTimeout(() => exitUndrained(log), STOP_TIMEOUT_MS);
  await platform.stop();
  process.exit(failure ? 1 : 0);
}

function nextStopSignal(log: Log): Promise<undefined> {
  return new Promise((resolve) => {
    function stop(signal: NodeJS.Signals): void {
      log.info({ signal }, 'Stopping');
      resolve(undefined);
    }
    onStopSignal(STOP_SIGNALS, stop, () => exitUndrained(log));
  });
}

/** Safe at any moment: whatever was answered is already in Temporal. */
function exitUndrained(log: Log): never {
  log.warn('Exiting before everything has drained');
  process.exit(1);
}
