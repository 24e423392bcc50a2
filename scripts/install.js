// Installs the dependencies unless node_modules already matches the lock file. It may use none of them.
const { spawnSync } = require('node:child_process');
const { existsSync, readFileSync } = require('node:fs');
const { join } = require('node:path');

const ROOT = join(__dirname, '..');

function packagesIn(lockFile) {
  const path = join(ROOT, lockFile);
  return existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')).packages : {};
}

// npm writes this file last, so an install that was cut short counts as none.
const installed = packagesIn('node_modules/.package-lock.json');
const isCurrent = Object.entries(packagesIn('package-lock.json')).every(
  ([path, { version, optional }]) =>
    !path || installed[path]?.version === version || (optional && !installed[path]),
);

if (!isCurrent) {
  console.error('Installing dependencies...');
  const options = ['--include=dev', '--no-audit', '--no-fund', '--loglevel=error'];
  process.exitCode = spawnSync('npm', ['ci', ...options], { cwd: ROOT, stdio: ['ignore', 2, 2] }).status ?? 1;
}
