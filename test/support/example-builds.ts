import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { withFileLock } from '../../temporal-config/file-lock';
import { ROOT } from './program';

const run = promisify(execFile);
const CACHE = join(ROOT, '.cache');

/** The path of a Python that has Temporal's SDK at the examples' version. It is installed once. */
export async function pythonWithTemporal(): Promise<string> {
  const venv = join(CACHE, 'venv');
  const python = join(venv, 'bin/python');
  const requirements = join(ROOT, 'examples/python/requirements.txt');
  const wanted = readFileSync(requirements, 'utf8');
  // Written last, so an install that was cut short counts as none.
  const stamp = join(venv, 'installed.txt');
  mkdirSync(CACHE, { recursive: true });
  await withFileLock(venv, async () => {
    if (existsSync(python) && existsSync(stamp) && readFileSync(stamp, 'utf8') === wanted) return;
    await run('python3', ['-m', 'venv', '--clear', venv]);
    await run(python, ['-m', 'pip', 'install', '--quiet', '--no-compile', '-r', requirements]);
    writeFileSync(stamp, wanted);
  });
  return python;
}

/** The path of the Go example, built. Go's own cache makes all builds but the first quick. */
export async function builtGoWorker(): Promise<string> {
  const program = join(CACHE, 'go-worker');
  await run('go', ['build', '-buildvcs=false', '-o', program, '.'], { cwd: join(ROOT, 'examples/go') });
  return program;
}
