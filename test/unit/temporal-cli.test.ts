import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { createLog } from '../../temporal-config/log';
import { findTemporalCli } from '../../temporal-config/temporal-cli';

let dir: string;
let downloads: Server;
let downloadsUrl: string;
let requests: string[];
let archive: Buffer | undefined;

function writeProgram(path: string, script: string): string {
  mkdirSync(dirname(join(dir, path)), { recursive: true });
  writeFileSync(join(dir, path), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  return join(dir, path);
}

const writeCli = (path: string, server = '1.31.0') =>
  writeProgram(path, `echo 'temporal version 0.0.0-DEV (Server ${server}, UI 2.49.1)'`);

function publishCli(): void {
  writeCli('release/temporal');
  archive = execFileSync('tar', ['-czf', '-', '-C', join(dir, 'release'), 'temporal']);
}

function find(env: NodeJS.ProcessEnv = {}): Promise<string> {
  const base = { PATH: join(dir, 'bin'), XDG_CACHE_HOME: join(dir, 'cache') };
  return findTemporalCli({ log: createLog('silent'), env: { ...base, ...env }, downloadsUrl });
}

beforeEach(async () => {
  dir = mkdtempSync(join(tmpdir(), 'neverlost-'));
  requests = [];
  archive = undefined;
  downloads = createServer((request, response) => {
    requests.push(request.url!);
    if (!archive) response.writeHead(503).end();
    else if (request.url === '/archive') response.end(archive);
    else response.end(JSON.stringify({ archiveUrl: `${downloadsUrl}/archive`, fileToExtract: 'temporal' }));
  });
  await once(downloads.listen(0, '127.0.0.1'), 'listening');
  downloadsUrl = `http://127.0.0.1:${(downloads.address() as AddressInfo).port}`;
});

afterEach(() => {
  downloads.close().closeAllConnections();
  rmSync(dir, { recursive: true });
});

test('TEMPORAL_CLI_PATH comes before PATH, and PATH before a download', async () => {
  writeCli('bin/temporal', '2.0.0');
  const given = writeCli('given');
  expect(await find({ TEMPORAL_CLI_PATH: given })).toBe(given);
  expect(await find()).toBe('temporal');
  expect(requests).toEqual([]);
});

test('a TEMPORAL_CLI_PATH that is missing or too old is refused, not passed over', async () => {
  writeCli('bin/temporal');
  for (const path of [join(dir, 'missing'), writeCli('old', '1.30.9')]) {
    await expect(find({ TEMPORAL_CLI_PATH: path })).rejects.toThrow(`TEMPORAL_CLI_PATH: "${path}"`);
  }
});

test('starts that race download once, past an old CLI on PATH', async () => {
  writeCli('bin/temporal', '1.9.0');
  publishCli();

  const found = await Promise.all([find(), find(), find()]);

  expect(new Set(found).size).toBe(1);
  expect(readFileSync(found[0])).toEqual(readFileSync(join(dir, 'release/temporal')));
  expect(requests).toEqual([
    expect.stringMatching(/^\/cli\/v1\.7\.0\?arch=(amd64|arm64)&platform=(linux|darwin)&format=tar\.gz$/),
    '/archive',
  ]);
});

test('conda-forge serves when the download does not', async () => {
  const cli = writeCli('package/temporal');
  writeProgram(
    'bin/micromamba',
    `while [ "$1" != -p ]; do shift; done; mkdir -p "$2/bin"; cp '${cli}' "$2/bin"`,
  );
  for (const tool of ['mkdir', 'cp']) symlinkSync(`/bin/${tool}`, join(dir, 'bin', tool));

  expect(readFileSync(await find())).toEqual(readFileSync(cli));
});

test('a broken download leaves nothing behind, and the error says what to install', async () => {
  publishCli();
  archive = archive!.subarray(0, 40);

  await expect(find()).rejects.toThrow(/could not be installed[^]*Install version 1\.7\.0 or later/);
  expect(readdirSync(join(dir, 'cache/neverlost'))).toEqual([]);
});
