import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { withFileLock } from '../../temporal-config/file-lock';
import { userCacheDir } from '../../temporal-config/temporal-cli';

export const SERVER_VERSION = '1.31.0';
const PACKAGES = ['server', 'tools/sql'].map(
  (name) => `go.temporal.io/server/cmd/${name}@v${SERVER_VERSION}`,
);

/** The Temporal server and its schema tool, built once into the user's cache. */
export async function findServerPrograms(): Promise<{ server: string; sql: string }> {
  const cacheDir = userCacheDir(process.env);
  const dir = join(cacheDir, `temporal-server-${SERVER_VERSION}`);
  if (!existsSync(dir)) {
    await mkdir(cacheDir, { recursive: true });
    await withFileLock(dir, async () => existsSync(dir) || build(dir));
  }
  return { server: join(dir, 'server'), sql: join(dir, 'sql') };
}

async function build(dir: string): Promise<void> {
  console.error(`Building the Temporal server into ${dir}. This takes a few minutes, once.`);
  const scratchDir = await mkdtemp(`${dir}.partial-`);
  try {
    await promisify(execFile)('go', ['install', ...PACKAGES], { env: { ...process.env, GOBIN: scratchDir } });
    await rename(scratchDir, dir);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ENOENT') throw error;
    throw new Error('Go is needed to build the Temporal server: install it from https://go.dev/dl.', {
      cause: error,
    });
  } finally {
    await rm(scratchDir, { recursive: true, force: true });
  }
}
