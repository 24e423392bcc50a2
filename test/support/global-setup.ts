import { execFileSync } from 'node:child_process';
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { recentLines, ROOT } from './program';
import { SHARED_VARIABLE } from './shared';
import { type Endpoints, Stack } from './stack';

/** Builds what is stale, and starts the product that the end-to-end tests share. */
export default async function globalSetup(): Promise<void> {
  execFileSync(process.execPath, [join(ROOT, 'scripts/build.js')], { stdio: 'inherit' });
  // Tests receive webhooks on servers of their own, on loopback.
  const stack = await Stack.start({ env: { NEVERLOST_WEBHOOK_ALLOW: '127.0.0.1/32' } });
  const { apiUrl, gatewayAddress, temporalAddress, uiUrl, adminKey, secret, dataDir } = stack;
  const endpoints: Endpoints = { apiUrl, gatewayAddress, temporalAddress, uiUrl, adminKey, secret, dataDir };
  process.env[SHARED_VARIABLE] = JSON.stringify(endpoints);

  // Tests run in other processes, and read this file when one fails.
  const copying = setInterval(() => {
    const lines = recentLines.splice(0).map((line) => `${JSON.stringify(line)}\n`);
    appendFileSync(join(dataDir, 'shared.log'), lines.join(''));
  }, 100);

  Object.assign(globalThis, {
    closeSharedStack() {
      clearInterval(copying);
      return stack.close();
    },
  });
}
