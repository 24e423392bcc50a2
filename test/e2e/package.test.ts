import { execFile } from 'node:child_process';
import { copyFileSync, cpSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { buildSync } from 'esbuild';
import { reservePorts } from '../support/ports';
import { type Env, Program, ROOT } from '../support/program';

const INSTALL_MS = 400_000;
let project: string;

async function run(command: string, args: string[], cwd = project): Promise<string> {
  try {
    return (await promisify(execFile)(command, args, { cwd })).stdout.trim();
  } catch (error: any) {
    throw new Error(`${error.message}\n${error.stdout}`, { cause: error });
  }
}

function inProject(name: string, command: string[], env: Env = {}): Program {
  return new Program(name, ['sh', '-c', 'cd "$0" && exec "$@"', project, ...command], env);
}

beforeAll(async () => {
  project = mkdtempSync(join(tmpdir(), 'neverlost-package-'));
  writeFileSync(join(project, 'package.json'), '{"private": true}');
  // dist/ is built already, and other tests are running from it, so packing must not build it again.
  const tarball = await run(
    'npm',
    ['pack', '--ignore-scripts', '--silent', '--pack-destination', project],
    ROOT,
  );
  await run('npm', ['install', '--prefer-offline', '--no-audit', '--no-fund', `./${tarball}`]);
}, INSTALL_MS);

afterAll(() => rmSync(project, { recursive: true, force: true }));

it('starts from the tarball, and runs a job through the SDK with nothing to set', async () => {
  const ports = await reservePorts();
  const platform = inProject('installed', ['node_modules/.bin/neverlost', 'start'], {
    NEVERLOST_API_PORT: ports.take(),
    NEVERLOST_GATEWAY_PORT: ports.take(),
    NEVERLOST_TEMPORAL_PORT: ports.take(),
    NEVERLOST_UI_PORT: ports.take(),
  });
  await platform.prints('neverlost is ready');

  const esm = `import { runWorker } from 'neverlost/sdk';
    await runWorker({ handlers: { hello: (run) => console.log('Hello,', run.payload.name) } });`;
  const commonJs = `const client = require('neverlost/sdk').createClient();
    client.jobs.put('first', { delay: '0s', handler: 'hello', payload: { name: 'world' } });`;
  const worker = inProject('worker', [process.execPath, '--input-type=module', '-e', esm]);
  expect(await inProject('client', [process.execPath, '-e', commonJs]).exited).toBe(0);
  await worker.prints('Hello, world');

  expect(await worker.end()).toBe(0);
  expect(await platform.end()).toBe(0);
  ports.release();
});

it('has types for CommonJS and ESM, which carry payloads and fit the examples', async () => {
  for (const name of ['types.cts', 'types.mts'])
    copyFileSync(join(ROOT, 'test/package/payload-types.ts'), join(project, name));
  cpSync(join(project, 'node_modules/neverlost/examples/typescript'), join(project, 'examples'), {
    recursive: true,
  });
  const compilerOptions = {
    module: 'nodenext',
    lib: ['es2023'],
    types: ['node'],
    strict: true,
    noEmit: true,
    skipLibCheck: true,
  };
  writeFileSync(join(project, 'tsconfig.json'), JSON.stringify({ compilerOptions }));
  const listed = await run(process.execPath, [require.resolve('typescript/bin/tsc'), '--listFiles']);
  expect(listed).toMatch(/examples\/command-worker\.ts/);
  expect(listed).toMatch(/types\.mts/);
});

it("loads nothing of Temporal's until a worker starts", async () => {
  const script = `require('neverlost/sdk'); Object.keys(require.cache).join()`;
  const loaded = await run(process.execPath, ['-p', script]);
  expect(loaded).toContain('sdk/worker/start.js');
  expect(loaded).not.toMatch(/@temporalio|@grpc|zod/);
});

it('has a client entry that bundles for a browser', async () => {
  const { metafile } = buildSync({
    stdin: { contents: "export * from 'neverlost/sdk/client'", resolveDir: project },
    platform: 'browser',
    bundle: true,
    write: false,
    metafile: true,
  });
  const inputs = Object.keys(metafile.inputs);
  expect(inputs.filter((path) => !/dist\/sdk\/client\/|fetch-retry/.test(path))).toEqual(['<stdin>']);
});
