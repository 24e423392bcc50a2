import { existsSync } from 'node:fs';
import { dataFilePath } from '../sdk/data-dir';
import { DEFAULT_TENANT } from './first-start';
import type { Platform } from './platform';
import type { Settings } from './settings';

/** Where everything is. It names the files that hold keys, and never shows a key. */
export function welcome(platform: Platform, settings: Settings): string {
  const { apiUrl, gatewayAddress, uiUrl, target } = platform;
  const apiKeyPath = dataFilePath(settings.dataDir, 'apiKey');
  const rows = {
    API: apiUrl,
    Dashboard: apiUrl,
    Gateway: gatewayAddress,
    Status: platform.statusUrl,
    Temporal: `${target.connectionOptions.address}, namespace ${target.namespace}`,
    'Temporal UI': uiUrl,
    'API key': apiUrl && existsSync(apiKeyPath) && `${apiKeyPath} (tenant ${DEFAULT_TENANT})`,
    'Admin key':
      apiUrl && (settings.adminKey ? 'NEVERLOST_ADMIN_KEY' : dataFilePath(settings.dataDir, 'adminKey')),
  };
  const lines = Object.entries(rows).flatMap(([name, value]) =>
    value ? [`  ${name.padEnd(13)}${value}`] : [],
  );
  if (platform.isFirstStart && apiUrl && gatewayAddress) {
    lines.push(firstSteps({ apiUrl, gatewayAddress, apiKeyPath, tls: settings.tls !== undefined }));
  }
  return ['neverlost is ready.', ...lines].join('\n');
}

function firstSteps(at: {
  apiUrl: string;
  gatewayAddress: string;
  apiKeyPath: string;
  tls: boolean;
}): string {
  const key = `$(cat '${at.apiKeyPath.replaceAll("'", `'\\''`)}')`;
  return `
Start a worker in another terminal, in this folder:

  NEVERLOST_API_KEY=${key} node -e "
  const { NativeConnection, Worker } = require('@temporalio/worker');
  const activities = { hello: async (run) => console.log('Hello,', run.payload.name) };
  NativeConnection.connect({ address: '${at.gatewayAddress}', apiKey: process.env.NEVERLOST_API_KEY, tls: ${at.tls} })
    .then((connection) => Worker.create({ connection, taskQueue: 'default', activities }))
    .then((worker) => worker.run())"

Give it a job:

  curl -X PUT ${at.apiUrl}/v1/jobs/first \\
    -H "Authorization: Bearer ${key}" -H 'Content-Type: application/json' \\
    -d '{"delay": "5s", "handler": "hello", "payload": {"name": "world"}}'
`;
}
