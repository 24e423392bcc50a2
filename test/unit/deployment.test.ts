import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ALERT_TYPES } from '../../domain/api/alert';
import { dynamicConfigFile } from '../../temporal-config/dynamic-config';
import { alertRules, readDeployFile } from '../support/deployment-files';
import { SERVER_VERSION } from '../support/server-programs';

test("the cluster's dynamic config is the embedded server's (if not: npm run generate)", () => {
  expect(readDeployFile('dynamic-config.yaml')).toBe(dynamicConfigFile());
});

test("the runbook has one entry for each of Prometheus's alerts and of the tenants'", () => {
  const runbook = readFileSync(join(__dirname, '../../docs/operations.md'), 'utf8');
  const entries = [...runbook.slice(runbook.indexOf('## Runbook')).matchAll(/^### `?([\w.]+)/gm)].map(
    ([, name]) => name,
  );
  expect(entries.sort()).toEqual([...alertRules().map(({ alert }) => alert), ...ALERT_TYPES].sort());
});

test('Compose runs the version of Temporal that the tests do', () => {
  const versions = [...readDeployFile('compose.yaml').matchAll(/temporalio\/(?:server|admin-tools):(.+)/g)];
  expect(versions.map(([, version]) => version)).toEqual([SERVER_VERSION, SERVER_VERSION]);
});
