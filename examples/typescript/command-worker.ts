// Runs the commands that `neverlost import` puts in payloads, on this machine.
// Anyone with your tenant's key can run commands as this worker's user.
//   npx tsx examples/typescript/command-worker.ts
import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { homedir, userInfo } from 'node:os';
import { type Delivery, type HandlerContext, NonRetryableError, runWorker, SetupError } from 'neverlost/sdk';

const KEPT_OUTPUT_LENGTH = 4000;
const ERROR_OUTPUT_LENGTH = 500;
const KILL_AFTER_MS = 2000;

interface Command {
  /** A line for the shell, from a crontab, or a program and its arguments, from a CronJob. */
  command: string | string[];
  shell?: string;
  stdin?: string;
  env?: Record<string, string>;
  user?: string;
}

function argvOf({ command, shell = '/bin/sh', user }: Command): [string, ...string[]] {
  const [program, ...args] = typeof command === 'string' ? [shell, '-c', command] : [command ?? []].flat();
  if (!program)
    throw new NonRetryableError('payload.command must be a line for the shell, or a list of words');
  const { username, uid } = userInfo();
  if (user === undefined || user === username) return [program, ...args];
  if (uid === 0)
    return ['/sbin/runuser', '-u', user, '--', '/bin/sh', '-c', 'cd; exec "$@"', '-', program, ...args];
  throw new NonRetryableError(
    `payload.user is "${user}" and this worker runs as "${username}". Run it as that user or as root.`,
  );
}

/** The worker's own variables, where secrets belong, but not its key. */
function environmentOf(run: Delivery<Command>): NodeJS.ProcessEnv {
  const { NEVERLOST_API_KEY, ...inherited } = process.env;
  return {
    ...inherited,
    ...run.payload.env,
    NEVERLOST_RUN_ID: run.runId,
    NEVERLOST_IDEMPOTENCY_KEY: run.idempotencyKey,
    NEVERLOST_SCHEDULED_AT: run.scheduledAt,
  };
}

/** The whole group, since a shell does not pass signals on to its pipeline. */
function signalGroup({ pid }: ChildProcess, signal: NodeJS.Signals): void {
  try {
    if (pid) process.kill(-pid, signal);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ESRCH') throw error;
  }
}

async function command(run: Delivery<Command>, { signal }: HandlerContext): Promise<{ output: string }> {
  const [program, ...args] = argvOf(run.payload);
  const child = spawn(program, args, { env: environmentOf(run), cwd: homedir(), detached: true });
  signal.addEventListener('abort', () => {
    signalGroup(child, 'SIGTERM');
    setTimeout(() => signalGroup(child, 'SIGKILL'), KILL_AFTER_MS);
  });

  let output = '';
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding('utf8').on('data', (text) => (output = (output + text).slice(-KEPT_OUTPUT_LENGTH)));
  }
  // A command need not read its input.
  child.stdin.on('error', () => undefined).end(run.payload.stdin);

  const [code, endedBy] = await once(child, 'close');
  signal.throwIfAborted();
  if (code === 0) return { output };
  throw new Error(`${endedBy ?? `Exit code ${code}`}: ${output.slice(-ERROR_OUTPUT_LENGTH).trim()}`);
}

runWorker({ handlers: { command }, concurrency: 100 }).catch((error: unknown) => {
  console.error(error instanceof SetupError ? error.message : error);
  process.exitCode = 1;
});
