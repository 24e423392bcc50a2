import { generateKeyPairSync, sign } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { readDataFile } from '../../sdk/data-dir';
import { makeCertificate } from '../support/certificates';
import { type Env, neverlost } from '../support/program';
import { Stack } from '../support/stack';
import { newTenant } from '../support/tenant';
import { startTenantWorker } from '../support/tenant-worker';
import { until } from '../support/until';

const dir = mkdtempSync(join(tmpdir(), 'neverlost-'));
const server = makeCertificate(dir, 'temporal');
const client = makeCertificate(dir, 'neverlost');
const serverTls = { SERVER_TLS_CERT: server.cert, SERVER_TLS_KEY: server.key };
const trust = { TEMPORAL_TLS_SERVER_CA_CERT_PATH: server.cert, TEMPORAL_TLS_SERVER_NAME: 'localhost' };

const { publicKey, privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
const jwks = createServer((_request, response) =>
  response.end(
    JSON.stringify({ keys: [{ ...publicKey.export({ format: 'jwk' }), kid: 'test', alg: 'RS256' }] }),
  ),
);

function apiKey(permission: string): string {
  const parts = [
    { alg: 'RS256', kid: 'test' },
    { sub: 'neverlost', permissions: [permission] },
  ];
  const signed = parts.map((part) => Buffer.from(JSON.stringify(part)).toString('base64url')).join('.');
  return `${signed}.${sign('sha256', Buffer.from(signed), privateKey).toString('base64url')}`;
}

async function command(stack: Stack, name: string, env: Env = {}) {
  const program = neverlost([name], { ...stack.env, ...env });
  return { code: await program.exited, output: program.output };
}

async function expectScheduleToRun(stack: Stack) {
  await stack.startAll();
  const tenant = await newTenant(stack);
  await tenant.worker({ tick: () => 'done' });
  await tenant.put('/v1/schedules/tick', { every: '1s', handler: 'tick' });
  await until('a run succeeds', async () => (await tenant.get('/v1/runs?state=SUCCEEDED')).body.items.length);
  expect(await command(stack, 'doctor')).toEqual({ code: 0, output: expect.not.stringContaining('FAIL') });
}

afterAll(() => {
  jwks.close();
  rmSync(dir, { recursive: true });
});

test('runs on a cluster that demands a client certificate, and is told what is wrong without one', async () => {
  const stack = await Stack.create({
    serverEnv: { ...serverTls, SERVER_TLS_CLIENT_CA: client.cert },
    env: trust,
  });
  await stack.temporal.start();
  expect(await command(stack, 'doctor')).toEqual({
    code: 7,
    output: expect.stringMatching(/FAIL +namespace[^]*TEMPORAL_TLS/),
  });

  Object.assign(stack.env, {
    TEMPORAL_TLS_CLIENT_CERT_PATH: client.cert,
    TEMPORAL_TLS_CLIENT_KEY_PATH: client.key,
  });
  await expectScheduleToRun(stack);
  await stack.close();
});

test("over TLS with API keys, only setup needs an operator's rights", async () => {
  await once(jwks.listen(0, '127.0.0.1'), 'listening');
  const stack = await Stack.create({
    serverEnv: { ...serverTls, SERVER_JWKS_URL: `http://127.0.0.1:${(jwks.address() as AddressInfo).port}` },
    env: { ...trust, TEMPORAL_NAMESPACE: 'scheduling', TEMPORAL_API_KEY: apiKey('scheduling:write') },
  });
  await stack.temporal.start();
  expect(await command(stack, 'start')).toEqual({
    code: 1,
    output: expect.stringContaining('neverlost setup'),
  });
  expect(await command(stack, 'setup', { TEMPORAL_API_KEY: apiKey('temporal-system:admin') })).toMatchObject({
    code: 0,
  });

  await expectScheduleToRun(stack);
  expect(stack.logs()).not.toContain(stack.env.TEMPORAL_API_KEY);
  expect(await command(stack, 'setup', { NEVERLOST_RETENTION: '7d' })).toEqual({
    code: 1,
    output: expect.stringContaining('may not change'),
  });
  expect(
    await command(stack, 'start', {
      TEMPORAL_API_KEY: 'wrong',
      NEVERLOST_API_PORT: stack.ports.take(),
      NEVERLOST_GATEWAY_PORT: stack.ports.take(),
    }),
  ).toEqual({
    code: 1,
    output: expect.stringContaining('TEMPORAL_API_KEY'),
  });
  await stack.close();
});

test('the API and the gateway serve TLS', async () => {
  const stack = await Stack.start({
    env: { NEVERLOST_TLS_CERT: server.cert, NEVERLOST_TLS_KEY: server.key },
  });
  await expect(fetch(`${stack.apiUrl}/healthz`)).rejects.toThrow();

  const key = readDataFile(stack.dataDir, 'apiKey')!;
  const tls = { serverRootCACertificate: readFileSync(server.cert), serverNameOverride: 'localhost' };
  const worker = await startTenantWorker(
    { address: stack.gatewayAddress, apiKey: key, tls },
    { greet: () => 'hello' },
  );
  const cli = neverlost(['jobs', 'put', 'secure', '--handler', 'greet', '--delay', '0s', '--follow'], {
    NEVERLOST_DATA_DIR: stack.dataDir,
    NODE_EXTRA_CA_CERTS: server.cert,
  });
  expect({ code: await cli.exited, output: cli.output }).toEqual({
    code: 0,
    output: expect.stringContaining('SUCCEEDED'),
  });
  expect(worker.deliveries).toMatchObject([{ jobId: 'secure' }]);
  await worker.stop();
  await stack.close();
});
