import { execFile } from 'node:child_process';
import { createWriteStream, existsSync } from 'node:fs';
import { mkdir, mkdtemp, rename, rm } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { promisify } from 'node:util';
import { z } from 'zod';
import { withFileLock } from './file-lock';
import type { Log } from './log';
import { StartError } from './start-error';

const CLI_VERSION = '1.7.0';
/** The server inside that CLI. Older ones lack settings that we rely on. */
const OLDEST_SERVER = { major: 1, minor: 31 };
const OFFICIAL_DOWNLOADS = 'https://temporal.download';
const LOOKUP_TIMEOUT_MS = 5000;
const INSTALL_TIMEOUT_MS = 10 * 60_000;

const run = promisify(execFile);
const archiveSchema = z.object({ archiveUrl: z.url(), fileToExtract: z.string() });

export interface CliSearch {
  log: Log;
  env?: NodeJS.ProcessEnv;
  downloadsUrl?: string;
}

export function userCacheDir(env: NodeJS.ProcessEnv): string {
  return join(env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'neverlost');
}

/** The Temporal CLI to embed: TEMPORAL_CLI_PATH, then PATH, then the user's cache, installing it there if need be. */
export async function findTemporalCli({
  log,
  env = process.env,
  downloadsUrl = OFFICIAL_DOWNLOADS,
}: CliSearch): Promise<string> {
  const given = env.TEMPORAL_CLI_PATH?.trim();
  if (given) {
    if (await isUsable(given, env)) return given;
    throw new StartError(
      `TEMPORAL_CLI_PATH: ${JSON.stringify(given)} is not a Temporal CLI of version ${CLI_VERSION} or later.`,
    );
  }
  if (await isUsable('temporal', env)) return 'temporal';

  const cacheDir = userCacheDir(env);
  const cached = join(cacheDir, `temporal-${CLI_VERSION}`);
  if (existsSync(cached)) return cached;

  await mkdir(cacheDir, { recursive: true });
  await withFileLock(cached, async () => {
    if (existsSync(cached)) return;
    log.info({ path: cached }, 'Installing the Temporal CLI');
    const scratchDir = await mkdtemp(`${cached}.partial-`);
    try {
      // Only a whole, working program is renamed into place, so a killed install leaves nothing to trust.
      await rename(await install(scratchDir, downloadsUrl, env), cached);
    } finally {
      await rm(scratchDir, { recursive: true, force: true });
    }
  });
  return cached;
}

// conda-forge's build calls itself 0.0.0-DEV, so the server's version is the one to trust.
async function isUsable(program: string, env: NodeJS.ProcessEnv): Promise<boolean> {
  const { stdout } = await run(program, ['--version'], { env }).catch(() => ({ stdout: '' }));
  const [, major, minor] = /Server (\d+)\.(\d+)/.exec(stdout) ?? [];
  return (
    (Number(major) - OLDEST_SERVER.major || Number(minor) - OLDEST_SERVER.minor) >= 0 && major !== undefined
  );
}

async function install(dir: string, downloadsUrl: string, env: NodeJS.ProcessEnv): Promise<string> {
  const sources = {
    [downloadsUrl]: () => download(dir, downloadsUrl),
    'conda-forge, with micromamba': () => installFromConda(dir, env),
  };
  const failures: string[] = [];
  for (const [name, source] of Object.entries(sources)) {
    try {
      const program = await source();
      if (await isUsable(program, env)) return program;
      failures.push(`  ${name}: its program does not run here, or is too old`);
    } catch (error) {
      failures.push(`  ${name}: ${(error as Error).message}`);
    }
  }
  throw new StartError(
    [
      'The Temporal CLI was not found, and could not be installed from:',
      ...failures,
      `Install version ${CLI_VERSION} or later (https://docs.temporal.io/cli), and put it on PATH or in TEMPORAL_CLI_PATH.`,
      'To use a Temporal cluster instead, set TEMPORAL_ADDRESS.',
    ].join('\n'),
  );
}

/** The two requests that Temporal's SDKs make: one to learn the archive's address, one to fetch it. */
async function download(dir: string, downloadsUrl: string): Promise<string> {
  const query = new URLSearchParams({
    arch: process.arch === 'x64' ? 'amd64' : process.arch,
    platform: process.platform,
    format: 'tar.gz',
  });
  const lookup = await get(`${downloadsUrl}/cli/v${CLI_VERSION}?${query}`, LOOKUP_TIMEOUT_MS);
  const { archiveUrl, fileToExtract } = archiveSchema.parse(await lookup.json());

  const archive = join(dir, 'cli.tar.gz');
  const { body } = await get(archiveUrl, INSTALL_TIMEOUT_MS);
  await pipeline(body ?? [], createWriteStream(archive));
  await run('tar', ['-xzf', archive, '-C', dir, '--', fileToExtract]);
  return join(dir, fileToExtract);
}

async function get(url: string, timeoutMs: number): Promise<Response> {
  const response = await fetch(url, { signal: AbortSignal.timeout(timeoutMs) });
  if (!response.ok) throw new Error(`HTTP ${response.status}`);
  return response;
}

async function installFromConda(dir: string, env: NodeJS.ProcessEnv): Promise<string> {
  const prefix = join(dir, 'conda');
  await run('micromamba', ['create', '-y', '-q', '-p', prefix, '-c', 'conda-forge', 'temporalio-cli'], {
    env,
    timeout: INSTALL_TIMEOUT_MS,
  });
  return join(prefix, 'bin', 'temporal');
}
