import { type ChildProcess, spawn, type SpawnOptions } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { tieToThisProcess } from '../../temporal-config/processes';
import { until } from './until';

export const ROOT = join(__dirname, '../..');
export const CLI = join(ROOT, 'dist/cli/main.js');

export type Env = Record<string, string | number | undefined>;

/** Every program of this process that has not ended. */
export const livePrograms = new Set<Program>();

/** The last lines that any program or server of this process wrote, for a failure's report. */
export const recentLines: { at: number; text: string }[] = [];

export function keepLine(name: string, line: string): void {
  if (recentLines.push({ at: Date.now(), text: `[${name}] ${line}` }) > 2000) recentLines.splice(0, 1000);
}

export function lastLinesOf(name: string): string {
  const own = recentLines.map(({ text }) => text).filter((text) => text.startsWith(`[${name}] `));
  return own.slice(-25).join('\n');
}

/** A child process in its own process group, whose output is kept. It dies with this process. */
export class Program {
  /** Standard output and standard error, together. */
  output = '';
  /** The exit code, or the signal's name. */
  readonly exited: Promise<number | string>;
  readonly pid: number;
  private readonly child: ChildProcess;

  /** The developer's own NEVERLOST_* and TEMPORAL_* settings are not passed on, but for TEMPORAL_CLI_PATH. */
  constructor(
    name: string,
    [command, ...args]: [string, ...string[]],
    env: Env = {},
    options: SpawnOptions = {},
  ) {
    const inherited = Object.entries(process.env).filter(
      ([key]) => !/^(NEVERLOST_|TEMPORAL_(?!CLI_PATH))/.test(key),
    );
    this.child = spawn(command, args, {
      cwd: ROOT,
      env: { ...Object.fromEntries(inherited), ...env } as NodeJS.ProcessEnv,
      detached: true,
      stdio: ['ignore', 'pipe', 'pipe'],
      ...options,
    });
    this.pid = this.child.pid as number;
    tieToThisProcess(this.child);
    livePrograms.add(this);
    for (const stream of [this.child.stdout!, this.child.stderr!]) {
      createInterface(stream).on('line', (line) => {
        this.output += `${line}\n`;
        keepLine(name, line);
      });
    }
    this.exited = once(this.child, 'close').then(([code, signal]) => {
      livePrograms.delete(this);
      return code ?? signal;
    });
  }

  /** Waits for the text, and fails at once if the program ends without it. */
  async prints(text: string, deadlineMs = 100_000): Promise<void> {
    await until(
      `it prints "${text}"`,
      () => this.output.includes(text) || !livePrograms.has(this),
      deadlineMs,
    );
    if (!this.output.includes(text)) throw new Error(`Ended without printing "${text}":\n${this.output}`);
  }

  /** Signals the program, and waits for its end. */
  end(signal: NodeJS.Signals = 'SIGTERM'): Promise<number | string> {
    this.child.kill(signal);
    return this.exited;
  }
}

/** The built `neverlost` command. */
export function neverlost(args: string[], env: Env = {}, name = 'neverlost'): Program {
  return new Program(name, [process.execPath, CLI, ...args], env);
}

/** A TypeScript file of this repository, as one process. */
export function typescriptProgram(path: string, args: string[] = [], env: Env = {}): Program {
  return new Program(path, [process.execPath, '--import', 'tsx', path, ...args], env);
}
