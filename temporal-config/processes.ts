import { type ChildProcess, spawn, spawnSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';

/** When a live process started, which tells it from a later one with the same id. */
function startOf(pid: number): string | undefined {
  if (process.platform !== 'linux') {
    return (
      spawnSync('ps', ['-o', 'lstart=', '-p', String(pid)], { encoding: 'utf8' }).stdout.trim() || undefined
    );
  }
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    const [state, ...fields] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    // A zombie holds nothing, but its leader thread turns zombie before its other threads have let go.
    const [threads, startTicks] = [fields[16], fields[18]];
    return state === 'Z' && threads === '1' ? undefined : startTicks;
  } catch {
    return undefined;
  }
}

export function recordProcess(file: string, pid: number): void {
  writeFileSync(file, `${pid}\n${startOf(pid)}\n`);
}

/** The id of the process recorded in `file`, if that very process is still alive. */
export function recordedProcess(file: string): number | undefined {
  if (!existsSync(file)) return undefined;
  const [id, start] = readFileSync(file, 'utf8').split('\n');
  const pid = Number(id);
  return pid > 0 && start !== undefined && startOf(pid) === start ? pid : undefined;
}

/**
 * Kills `child` when this process ends, even by `kill -9`: a shell waits on a pipe that only our
 * death closes.
 */
export function tieToThisProcess(child: ChildProcess): void {
  const watcher = spawn('/bin/sh', ['-c', 'read _; kill -KILL "$0"', String(child.pid)], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  child.once('exit', () => watcher.kill('SIGKILL'));
}
