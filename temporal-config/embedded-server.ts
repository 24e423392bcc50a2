import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { type DynamicConfig, embeddedDynamicConfig } from './dynamic-config';
import { withFileLock } from './file-lock';
import type { Log } from './log';
import { checkPortFree } from './ports';
import { recordedProcess, recordProcess, tieToThisProcess } from './processes';
import { StartError } from './start-error';
import { findTemporalCli } from './temporal-cli';

/** The server has no authentication, so it never listens anywhere else. */
const LOOPBACK = '127.0.0.1';
const START_TIMEOUT_MS = 120_000;
const STOP_GRACE_MS = 3000;
const KEPT_LINES = 10;
/** WAL more than doubles the rate of writes, and `synchronous=2` still syncs every commit. */
const PRAGMAS = ['journal_mode=WAL', 'synchronous=2'];

export interface EmbeddedServerOptions {
  dataDir: string;
  port: number;
  uiPort: number;
  log: Log;
  /** Laid over the recommended settings. */
  dynamicConfig?: DynamicConfig;
}

export interface EmbeddedServer {
  address: string;
  uiUrl: string;
  pid: number;
  /** Resolves, with how it ended and its last output, once the process is gone and the folder is free. */
  exited: Promise<string>;
  stop(): Promise<void>;
}

/** Starts the Temporal CLI's server on the database in `dataDir`. It does not outlive this process. */
export async function startEmbeddedServer(options: EmbeddedServerOptions): Promise<EmbeddedServer> {
  const { dataDir, port, uiPort, log } = options;
  const program = await findTemporalCli({ log });
  const release = await claimDataDir(dataDir);
  try {
    await killLeftoverServer(dataDir, log);
    await checkPortFree(LOOPBACK, port, 'NEVERLOST_TEMPORAL_PORT');
    await checkPortFree(LOOPBACK, uiPort, 'NEVERLOST_UI_PORT');
  } catch (error) {
    release();
    throw error;
  }

  // Detached, so that a terminal's Ctrl-C reaches only us and the server outlasts our draining.
  const child = spawn(program, serverArguments(options), {
    detached: true,
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const pid = child.pid as number;
  tieToThisProcess(child);
  recordProcess(serverRecord(dataDir), pid);

  const lastLines: string[] = [];
  createInterface(child.stderr).on('line', (line) => {
    log.debug({ source: 'temporal-server' }, line);
    if (lastLines.push(line) > KEPT_LINES) lastLines.shift();
  });
  const exited = once(child, 'close').then(([code, signal]) => {
    release();
    return [signal ? `signal ${signal}` : `exit code ${code}`, ...lastLines].join('\n');
  });
  async function stop(): Promise<void> {
    child.kill('SIGTERM');
    const force = setTimeout(() => child.kill('SIGKILL'), STOP_GRACE_MS);
    await exited.finally(() => clearTimeout(force));
  }

  // The CLI prints its addresses, and nothing before them, once the server answers.
  const failure = await Promise.race([
    once(child.stdout.resume(), 'data').then(() => undefined),
    exited,
    sleep(START_TIMEOUT_MS, `no answer in ${START_TIMEOUT_MS / 1000} s`, { ref: false }),
  ]);
  if (failure !== undefined) {
    await stop();
    throw new StartError(`The embedded Temporal server did not start: ${failure}`);
  }
  return { address: `${LOOPBACK}:${port}`, uiUrl: `http://${LOOPBACK}:${uiPort}`, pid, exited, stop };
}

function serverArguments({ dataDir, port, uiPort, dynamicConfig }: EmbeddedServerOptions): string[] {
  const settings = Object.entries({ ...embeddedDynamicConfig(), ...dynamicConfig });
  return [
    ...['server', 'start-dev', '--ip', LOOPBACK, '--port', String(port), '--ui-port', String(uiPort)],
    ...['--db-filename', join(dataDir, 'temporal.db'), '--log-level', 'error'],
    ...PRAGMAS.flatMap((pragma) => ['--sqlite-pragma', pragma]),
    ...settings.flatMap(([name, value]) => ['--dynamic-config-value', `${name}=${JSON.stringify(value)}`]),
  ];
}

/** Two servers on one database would take its shard from each other for ever. */
async function claimDataDir(dataDir: string): Promise<() => void> {
  const ownerRecord = join(dataDir, 'neverlost.pid');
  mkdirSync(dataDir, { recursive: true, mode: 0o700 });
  await withFileLock(ownerRecord, async () => {
    const owner = recordedProcess(ownerRecord);
    if (owner !== undefined) {
      throw new StartError(
        `The data folder ${dataDir} is in use by process ${owner}. Stop it, or set NEVERLOST_DATA_DIR to another folder.`,
      );
    }
    recordProcess(ownerRecord, process.pid);
  });
  return () => rmSync(ownerRecord, { force: true });
}

function serverRecord(dataDir: string): string {
  return join(dataDir, 'temporal.pid');
}

/** A server outlives its owner only if the watcher that ties them was killed too. */
async function killLeftoverServer(dataDir: string, log: Log): Promise<void> {
  const pid = recordedProcess(serverRecord(dataDir));
  if (pid === undefined) return;
  log.warn({ serverPid: pid }, 'Stopping the Temporal server that an earlier start left behind');
  try {
    process.kill(pid, 'SIGKILL');
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ESRCH') throw error;
  }
  while (recordedProcess(serverRecord(dataDir)) !== undefined) await sleep(20);
}
