import { resolve } from 'node:path';
import { checkSettingsSuitRoles } from '../../cli/preflight';
import { ROLES } from '../../cli/roles';
import { readSettings } from '../../cli/settings';
import { DAY_MS } from '../../domain/duration';
import { clusterTarget } from '../../temporal-config/connection';

test('unset and blank variables give the defaults', () => {
  expect(readSettings({ NEVERLOST_API_PORT: '', NEVERLOST_ADMIN_KEY: ' ', TEMPORAL_ADDRESS: '' })).toEqual({
    dataDir: resolve('.neverlost'),
    host: '127.0.0.1',
    apiPort: 8080,
    gatewayPort: 7244,
    temporalPort: 7233,
    uiPort: 8233,
    webhookAllow: [],
    unclaimedAfterMs: 300_000,
    overdueAfterMs: 60_000,
    gatewayReplicas: 1,
    logLevel: 'info',
  });
});

test('values are read as people type them', () => {
  const settings = readSettings({
    NEVERLOST_API_PORT: ' 9000\n',
    NEVERLOST_HOST: '[::1]',
    NEVERLOST_LOG_LEVEL: 'DEBUG',
    NEVERLOST_RETENTION: '90 days',
    NEVERLOST_WEBHOOK_ALLOW: '10.0.0.0/8, fd00::/8,',
  });
  expect(settings).toMatchObject({
    apiPort: 9000,
    host: '::1',
    logLevel: 'debug',
    retentionMs: 90 * DAY_MS,
    webhookAllow: ['10.0.0.0/8', 'fd00::/8'],
  });
});

test.each([
  ['NEVERLOST_API_PORT', '70000', 'from 1 to 65535'],
  ['NEVERLOST_UI_PORT', '0x50', 'from 1 to 65535'],
  ['NEVERLOST_HOST', 'http://localhost', 'no scheme or port'],
  ['NEVERLOST_RETENTION', '30', 'has no unit'],
  ['NEVERLOST_RETENTION', '5m', 'outside 1h to'],
  ['NEVERLOST_UNCLAIMED_AFTER', '300', 'has no unit'],
  ['NEVERLOST_OVERDUE_AFTER', '10ms', 'outside 1s to'],
  ['NEVERLOST_LOG_LEVEL', 'loud', 'trace, debug'],
  ['NEVERLOST_WEBHOOK_ALLOW', '10.0.0.0/33', 'CIDRs'],
  ['NEVERLOST_TLS_CERT', '/no/such/file', 'ENOENT'],
  ['TEMPORAL_ADDRESS', 'https://temporal:7233', 'host:port'],
])('%s=%s is refused, with the value and what is allowed', (name, value, allowed) => {
  expect(() => readSettings({ [name]: value })).toThrow(`${name}="${value}": `);
  expect(() => readSettings({ [name]: value })).toThrow(allowed);
});

test.each(['NEVERLOST_ADMIN_KEY', 'NEVERLOST_TLS_KEY'])('the refusal of %s does not show it', (name) => {
  expect(() => readSettings({ [name]: 'top secret' })).toThrow(new RegExp(`^${name}: (?!.*top secret)`));
});

test('a short key is accepted on loopback only', () => {
  expect(readSettings({ NEVERLOST_ADMIN_KEY: 'dev' }).adminKey).toBe('dev');
  expect(() => readSettings({ NEVERLOST_ADMIN_KEY: 'dev', NEVERLOST_HOST: '0.0.0.0' })).toThrow(
    '16 characters',
  );
});

test('TLS needs a certificate and its key', () => {
  expect(() => readSettings({ NEVERLOST_TLS_CERT: __filename })).toThrow('both or neither');
  expect(() => readSettings({ NEVERLOST_TLS_CERT: __filename, NEVERLOST_TLS_KEY: __filename })).toThrow(
    'PEM certificate',
  );
});

test.each([
  [{ NEVERLOST_API_PORT: '8233' }, 'NEVERLOST_API_PORT and NEVERLOST_UI_PORT are both 8233'],
  [{ NEVERLOST_GATEWAY_REPLICAS: '2' }, 'the same NEVERLOST_SECRET'],
  [{ NEVERLOST_DATA_DIR: __filename }, 'must be a writable folder'],
])('%j is refused before anything starts', (env, message) => {
  expect(() => checkSettingsSuitRoles(readSettings(env), ROLES)).toThrow(message);
});

test("Temporal's standard variables choose the namespace, the key and TLS", () => {
  const target = clusterTarget('temporal:7233', {
    TEMPORAL_NAMESPACE: 'jobs',
    TEMPORAL_API_KEY: 'key',
    TEMPORAL_TLS_SERVER_NAME: 'frontend',
    TEMPORAL_TLS_CLIENT_CERT_DATA: 'cert',
    TEMPORAL_TLS_CLIENT_KEY_DATA: 'private',
  });
  expect(target).toMatchObject({
    namespace: 'jobs',
    connectionOptions: {
      address: 'temporal:7233',
      apiKey: 'key',
      tls: { serverNameOverride: 'frontend', clientCertPair: expect.anything() },
    },
  });
  expect(() => clusterTarget('temporal:7233', { TEMPORAL_TLS_SERVER_CA_CERT_PATH: '/no/such/file' })).toThrow(
    'TEMPORAL_*',
  );
});
