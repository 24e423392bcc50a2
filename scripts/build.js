// Builds dist/, skipping each step whose inputs are as they were when it last succeeded.
const { spawnSync } = require('node:child_process');
const { createHash } = require('node:crypto');
const fs = require('node:fs');
const { dirname, join } = require('node:path');
const { lock } = require('proper-lockfile');

const ROOT = join(__dirname, '..');
const DIST = join(ROOT, 'dist');
const COMMON_INPUTS = [module.filename, join(ROOT, 'package-lock.json'), join(ROOT, 'tsconfig.json')];

function filesUnder(folders) {
  return folders
    .map((folder) => join(ROOT, folder))
    .filter((folder) => fs.existsSync(folder))
    .flatMap((folder) => fs.readdirSync(folder, { recursive: true }).map((name) => join(folder, name)))
    .filter((path) => fs.statSync(path).isFile());
}

/** A compiled module and every module of ours that it requires. */
function requiredBy(file, found = new Set()) {
  if (found.has(file)) return found;
  found.add(file);
  for (const [, path] of fs.readFileSync(file, 'utf8').matchAll(/require\("(\.[^"]*)"\)/g)) {
    requiredBy(require.resolve(join(dirname(file), path)), found);
  }
  return found;
}

async function step(name, inputs, action) {
  const hash = createHash('sha256');
  for (const file of [...COMMON_INPUTS, ...inputs].filter(fs.existsSync).sort()) {
    hash.update(file).update(fs.readFileSync(file));
  }
  const fingerprint = hash.digest('hex');
  const stamp = join(DIST, `.${name}.stamp`);
  if (fs.existsSync(stamp) && fs.readFileSync(stamp, 'utf8') === fingerprint) return;

  console.error(`Building the ${name}...`);
  fs.rmSync(stamp, { force: true });
  await action();
  fs.writeFileSync(stamp, fingerprint);
}

// Types are checked by `npm run typecheck`: a start does not wait for that.
function compile() {
  const options = ['--noCheck', '--incremental', '--tsBuildInfoFile', join(DIST, '.tsbuildinfo')];
  const tsc = spawnSync(process.execPath, [require.resolve('typescript/bin/tsc'), ...options], {
    cwd: ROOT,
    stdio: ['ignore', 2, 2],
  });
  if (tsc.status !== 0) throw new Error('The sources did not compile.');
  fs.chmodSync(join(DIST, 'cli/main.js'), 0o755);
}

async function bundleWorkflows(workflowsPath) {
  const { bundleWorkflowCode, DefaultLogger } = require('@temporalio/worker');
  // No module of ours keeps state, so all workflows share one frozen copy.
  const preloadModules = [workflowsPath];
  const { code } = await bundleWorkflowCode({
    workflowsPath,
    preloadModules,
    logger: new DefaultLogger('WARN'),
  });
  fs.writeFileSync(join(DIST, 'workflow-bundle.js'), code);
}

async function bundleDashboard() {
  const vite = await import('vite');
  await vite.build({
    root: join(ROOT, 'dashboard'),
    base: './',
    configFile: false,
    logLevel: 'warn',
    build: {
      outDir: join(DIST, 'dashboard'),
      emptyOutDir: true,
      // The page's content security policy allows nothing inline.
      assetsInlineLimit: 0,
      modulePreload: false,
      license: { fileName: 'licenses.md' },
    },
  });
}

async function build() {
  fs.mkdirSync(DIST, { recursive: true });
  // The steps block this process, so the lock is not refreshed while they run.
  const release = await lock(DIST, {
    lockfilePath: join(DIST, '.lock'),
    stale: 60_000,
    onCompromised() {},
    retries: { retries: 600, factor: 1, minTimeout: 200 },
  });
  try {
    await step('sources', filesUnder(require('../tsconfig.json').include), compile);
    const workflowsPath = join(DIST, 'workflows/index.js');
    await step('workflows', requiredBy(workflowsPath), () => bundleWorkflows(workflowsPath));
    await step('dashboard', filesUnder(['dashboard', 'sdk/client']), bundleDashboard);
  } finally {
    await release();
  }
}

build().catch((error) => {
  console.error(error.message);
  process.exitCode = 1;
});
