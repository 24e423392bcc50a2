import { once } from 'node:events';
import { readFileSync, statSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { tsToMs } from '@temporalio/common';
import { DAY_MS } from '../../domain/duration';
import { checkPortFree } from '../../temporal-config/ports';
import { recordedProcess, recordProcess } from '../../temporal-config/processes';
import { TenantDirectory } from '../../tenants/directory';
import { type Env, neverlost, Program } from '../support/program';
import { Stack } from '../support/stack';
import { until } from '../support/until';

const READY = 'neverlost is ready';
const portOf = (address: string) => Number(address.split(':').at(-1));

/** A folder and ports for `neverlost start` as a user runs it: embedded, with no keys given. */
async function newInstance() {
  const stack = await Stack.create();
  const env = {
    NEVERLOST_DATA_DIR: stack.dataDir,
    NEVERLOST_API_PORT: portOf(stack.apiUrl),
    NEVERLOST_GATEWAY_PORT: portOf(stack.gatewayAddress),
    NEVERLOST_TEMPORAL_PORT: portOf(stack.temporalAddress),
    NEVERLOST_UI_PORT: portOf(stack.uiUrl),
  };
  return {
    stack,
    env,
    async start(more: Env = {}) {
      const program = neverlost(['start'], { ...env, ...more });
      await program.prints(READY);
      return program;
    },
    read: (file: string) => readFileSync(join(stack.dataDir, file), 'utf8').trim(),
    serverPid: () => recordedProcess(join(stack.dataDir, 'temporal.pid')),
    tenants: () => new TenantDirectory(stack.client),
  };
}

async function retentionDays({ client }: Stack) {
  const { config } = await client.workflowService.describeNamespace({ namespace: client.options.namespace });
  return tsToMs(config?.workflowExecutionRetentionTtl) / DAY_MS;
}

async function refusal(args: string[], env: Env, exitCode = 1) {
  const program = neverlost(args, env);
  expect(await program.exited).toBe(exitCode);
  expect(program.output).not.toMatch(/^\s+at /m);
  return program.output;
}

describe('one instance, through its life', () => {
  let instance: Awaited<ReturnType<typeof newInstance>>;
  let program: Program;
  let apiKey: string;

  beforeAll(async () => {
    instance = await newInstance();
    program = new Program('npm start', ['npm', 'start'], instance.env);
    await program.prints(READY);
    apiKey = instance.read('api.key');
  });
  afterAll(() => program.end('SIGKILL'));

  test('the first start makes private keys and a tenant, says where they are, and shows none', async () => {
    await program.prints('curl -X PUT');
    for (const file of ['admin.key', 'api.key', 'secret']) {
      expect(statSync(join(instance.stack.dataDir, file)).mode & 0o777).toBe(0o600);
      expect(program.output).not.toContain(instance.read(file));
    }
    expect(program.output).toContain(join(instance.stack.dataDir, 'admin.key'));
    expect(await instance.tenants().authenticate(apiKey)).toMatchObject({ id: 'default' });
    expect(instance.read('api.url')).toBe(instance.stack.apiUrl);
    expect((await fetch(`${instance.stack.uiUrl}/api/v1/namespaces/default`)).status).toBe(200);
    expect(await retentionDays(instance.stack)).toBe(30);
  });

  test('a second start on the folder is refused, whatever its ports, and harms nothing', async () => {
    const serverPid = instance.serverPid();
    const other = await newInstance();
    const output = await refusal(['start'], { ...other.env, NEVERLOST_DATA_DIR: instance.stack.dataDir });
    expect(output).toMatch(/data folder .* is in use by process \d+/);
    expect(instance.serverPid()).toBe(serverPid);
  });

  test('another instance runs beside it, shares nothing, and stops on SIGTERM', async () => {
    const other = await newInstance();
    const beside = await other.start();
    expect(await other.tenants().authenticate(other.read('api.key'))).toBeDefined();
    expect(await other.tenants().authenticate(apiKey)).toBeUndefined();
    expect(await beside.end('SIGTERM')).toBe(0);
    expect(other.serverPid()).toBeUndefined();
  });

  test('a server that dies is started again, and work goes on', async () => {
    process.kill(instance.serverPid()!, 'SIGKILL');
    await program.prints('The embedded Temporal server died');
    await until(
      'a change is applied',
      () => instance.tenants().change('default', { quotas: { pendingJobs: 5 } }),
      90_000,
    );
  });

  test('Ctrl-C under npm drains and stops everything', async () => {
    // A terminal signals the whole process group.
    process.kill(-program.pid, 'SIGINT');
    await program.exited;
    expect(program.output).toContain('"msg":"Stopping"');
    expect(program.output).not.toContain('before everything has drained');
    expect(instance.serverPid()).toBeUndefined();
    for (const port of Object.values(instance.env).filter((value) => typeof value === 'number')) {
      await checkPortFree('127.0.0.1', port, 'the port');
    }
  });

  test('kill -9 takes the server along, and a restart finds all as it was', async () => {
    const adminKey = instance.read('admin.key');
    program = await instance.start({ NEVERLOST_RETENTION: '45 days' });
    await instance.tenants().change('default', { quotas: { openPolls: 9 } });
    await program.end('SIGKILL');
    await until('the server is gone', () => instance.serverPid() === undefined);

    // Stands for a server that outlived its owner: it is recorded, and holds the port.
    const listen = `require('net').createServer().listen(${instance.env.NEVERLOST_TEMPORAL_PORT}, '127.0.0.1', () => console.log('up'))`;
    const leftover = new Program('leftover', [process.execPath, '-e', listen]);
    await leftover.prints('up');
    recordProcess(join(instance.stack.dataDir, 'temporal.pid'), leftover.pid);
    program = await instance.start();

    expect(await leftover.exited).toBe('SIGKILL');
    expect(await until('the key works', () => instance.tenants().authenticate(apiKey))).toMatchObject({
      quotas: { openPolls: 9 },
    });
    expect(instance.read('admin.key')).toBe(adminKey);
    expect(program.output).not.toContain('curl');
    expect(await retentionDays(instance.stack)).toBe(45);
  });
});

test.each(['NEVERLOST_UI_PORT', 'NEVERLOST_API_PORT'] as const)(
  'a port in use is named with %s, and nothing is left running',
  async (variable) => {
    const instance = await newInstance();
    const port = instance.env[variable];
    const squatter = createServer().listen(port, '127.0.0.1');
    await once(squatter, 'listening');

    const output = await refusal(['start'], instance.env).finally(() => squatter.close());

    expect(output).toContain(`Port ${port} on 127.0.0.1 is in use`);
    expect(output).toContain(variable);
    expect(instance.serverPid()).toBeUndefined();
  },
);

test('settings that cannot work are refused with their cause', async () => {
  const { env } = await newInstance();
  expect(await refusal(['start'], { ...env, NEVERLOST_API_PORT: '80a' })).toContain(
    'NEVERLOST_API_PORT="80a"',
  );
  expect(await refusal(['start', '--role', 'api'], env)).toContain('needs TEMPORAL_ADDRESS');
  expect(await refusal(['start', '--role', 'cook'], env, 2)).toContain('api, gateway, worker');
});

test('with TEMPORAL_ADDRESS, roles set up a new namespace together, and the worker outlasts an outage', async () => {
  const stack = await Stack.start({
    separateRoles: true,
    env: { TEMPORAL_NAMESPACE: 'jobs', NEVERLOST_RETENTION: '7d' },
  });
  const tenants = new TenantDirectory(stack.client);
  expect(stack.api.pid).not.toBe(stack.worker.pid);
  expect(await retentionDays(stack)).toBe(7);
  expect(await tenants.change('default', { suspended: true })).toMatchObject({ suspended: true });

  await stack.temporal.kill();
  await until('the worker says so', () => stack.logs().includes('Temporal is away'));
  await stack.temporal.start();

  await until('the worker is replaced', () => stack.logs().includes('Replaced the platform worker'));
  expect(await tenants.change('default', { suspended: false })).toMatchObject({ suspended: false });
  await stack.close();
});
