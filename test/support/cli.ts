import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { tieToThisProcess } from '../../temporal-config/processes';
import { CLI } from './program';

export interface CliOptions {
  env?: Record<string, string | undefined>;
  stdin?: string;
}

/** The built command, with its two outputs apart. It has no local platform unless `env` names a data folder. */
export function startCli(args: string[], { env, stdin = '' }: CliOptions = {}) {
  const child = spawn(process.execPath, [CLI, ...args], {
    env: { NEVERLOST_DATA_DIR: join(tmpdir(), 'neverlost-no-such-folder'), ...env },
    detached: true,
  });
  tieToThisProcess(child);
  const output = { stdout: '', stderr: '' };
  child.stdout.setEncoding('utf8').on('data', (text) => (output.stdout += text));
  child.stderr.setEncoding('utf8').on('data', (text) => (output.stderr += text));
  child.stdin.on('error', () => undefined).end(stdin);
  const ended = once(child, 'close').then(([code]) => ({ code: code as number | null, ...output }));
  return { child, output, ended };
}

/** Calls the command with a key. Words in one text are split at spaces; a list is taken as it is. */
export function cliWith(env: CliOptions['env']) {
  const start = (args: string | string[], stdin?: string) =>
    startCli(typeof args === 'string' ? args.split(' ') : args, { env, stdin });
  const run = (args: string | string[], stdin?: string) => start(args, stdin).ended;
  async function json(args: string, stdin?: string) {
    const { code, stdout, stderr } = await run(`${args} --json`, stdin);
    if (code !== 0) throw new Error(`"${args}" exited ${code}: ${stderr}`);
    return JSON.parse(stdout);
  }
  return { start, run, json };
}
