import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { livePrograms, recentLines } from './program';
import { closeSharedClient, sharedStack } from './shared';
import { openStacks } from './stack';
import { runningWorkers } from './tenant-worker';

const REPORTED_LINES = 40;

/** For environment.js, which calls it when a test fails. */
function logsSince(startedAt: number): string {
  const file = join(sharedStack().dataDir, 'shared.log');
  const shared = existsSync(file) ? readFileSync(file, 'utf8').split('\n').slice(0, -1) : [];
  return [...shared.map((line) => JSON.parse(line)), ...recentLines]
    .filter(({ at }) => at >= startedAt)
    .sort((a, b) => a.at - b.at)
    .slice(-REPORTED_LINES)
    .map(({ text }) => text.slice(0, 600))
    .join('\n');
}

/** For environment.js, which calls it after a file's own hooks. Workers go first: they report to their stack. */
async function stopLeftovers(): Promise<void> {
  await Promise.all([...runningWorkers].map((worker) => worker.stop()));
  await Promise.all([...openStacks].map((stack) => stack.close()));
  await Promise.all([...livePrograms].map((program) => program.end('SIGKILL')));
  await closeSharedClient();
}

Object.assign(globalThis, { logsSince, stopLeftovers });
