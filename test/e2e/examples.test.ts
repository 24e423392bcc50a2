import { builtGoWorker, pythonWithTemporal } from '../support/example-builds';
import { type Env, Program, typescriptProgram } from '../support/program';
import { sharedStack } from '../support/shared';
import { newTenant, type TestTenant } from '../support/tenant';
import { startTlsFront } from '../support/tls-front';
import { until } from '../support/until';

const INSTALL_MS = 600_000;

type Launch = (env: Env) => Program;

const EXAMPLES: [string, () => Promise<Launch>][] = [
  [
    'TypeScript with our SDK',
    async () => (env) => typescriptProgram('examples/typescript/worker.ts', [], env),
  ],
  [
    'plain TypeScript',
    async () => (env) => typescriptProgram('examples/typescript/plain-worker.ts', [], env),
  ],
  [
    'Python',
    async () => {
      const python = await pythonWithTemporal();
      return (env) => new Program('python', [python, 'examples/python/worker.py'], env);
    },
  ],
  [
    'Go',
    async () => {
      const program = await builtGoWorker();
      return (env) => new Program('go', [program], env);
    },
  ],
];

async function give(tenant: TestTenant, id: string, job: object) {
  expect((await tenant.put(`/v1/jobs/${id}`, { delay: '0s', ...job })).status).toBe(201);
}

function jobWhen(tenant: TestTenant, id: string, condition: (job: any) => unknown) {
  return until(
    `${id} meets ${condition}`,
    async () => {
      const { body } = await tenant.get(`/v1/jobs/${id}`);
      return Boolean(condition(body)) && body;
    },
    60_000,
  );
}

const ended = (tenant: TestTenant, id: string) => jobWhen(tenant, id, (job) => job.endedAt);

describe.each(EXAMPLES)('the example in %s', (_name, prepare) => {
  let launch: Launch;
  let tenant: TestTenant;
  let worker: Program;

  const start = (env: Env = {}) =>
    launch({ NEVERLOST_GATEWAY: sharedStack().gatewayAddress, NEVERLOST_API_KEY: tenant.key, ...env });

  /** Once this resolves the handler itself is running, and not only handed over. */
  async function settling(program: Program, id: string, job: object) {
    await give(tenant, id, { handler: 'settle', ...job });
    await program.prints(`Settling ${(await tenant.get(`/v1/jobs/${id}`)).body.scheduledAt}`);
  }

  beforeAll(async () => {
    [launch, tenant] = await Promise.all([prepare(), newTenant()]);
    worker = start();
    await worker.prints('polling queue "default"');
    // It takes its time while the other tests run.
    await give(tenant, 'long', { handler: 'settle', payload: { seconds: 10 }, heartbeatTimeout: '6s' });
  }, INSTALL_MS);

  afterAll(() => worker?.end('SIGKILL'));

  it('gets the payload and the idempotency key, and returns a result', async () => {
    await give(tenant, 'cart', { handler: 'expireCart', payload: { cartId: 8812 } });
    const job = await ended(tenant, 'cart');
    expect(job.state).toBe('SUCCEEDED');
    expect(job.result).toEqual({ expired: 8812, idempotencyKey: job.idempotencyKey });
  });

  it('ends a run at a non-retryable failure, with attempts left', async () => {
    await give(tenant, 'bad', { handler: 'expireCart', retry: { initialBackoff: '1ms' } });
    expect(await ended(tenant, 'bad')).toMatchObject({
      state: 'FAILED',
      attempts: [{ error: { message: 'payload.cartId is missing' } }],
    });
  });

  it('says which handler is missing, and leaves the run to be retried', async () => {
    await give(tenant, 'typo', { handler: 'expirecart' });
    const job = await jobWhen(tenant, 'typo', ({ state }) => state === 'RETRYING');
    expect(job.attempts[0].error.message).toMatch(
      /No handler "expirecart".* every worker of queue "default"/,
    );
  });

  it('stops a handler whose run is cancelled', async () => {
    await settling(worker, 'unwanted', { payload: { seconds: 600 }, heartbeatTimeout: '6s' });
    expect((await tenant.post('/v1/jobs/unwanted/cancel')).status).toBe(202);
    const job = await ended(tenant, 'unwanted');
    expect(job.state).toBe('CANCELED');
    // A worker that had ignored the cancel and gone silent would have left a timeout here.
    expect(job.attempts.map(({ error }: any) => error)).toEqual([undefined]);
  });

  it('says that its key is wrong, and exits', async () => {
    const refused = start({ NEVERLOST_API_KEY: `${tenant.key}x` });
    expect(await refused.exited).toBe(1);
    expect(refused.output).toContain('NEVERLOST_API_KEY');
    expect(refused.output).toContain('The API key is wrong');
    expect(refused.output).not.toContain(tenant.key);
  });

  it('drains on SIGTERM, and hands back what it cuts off under the same attempt, over TLS', async () => {
    const front = await startTlsFront(sharedStack().gatewayAddress);
    const env = { NEVERLOST_GATEWAY: front.url, SSL_CERT_FILE: front.certFile };
    const leaving = start({ ...env, NEVERLOST_QUEUE: 'drain', GRACE_SECONDS: 4 });
    // With no heartbeat timeout and no second attempt, only the worker's report can bring a run back.
    const once = { queue: 'drain', heartbeatTimeout: 'off', retry: { maxAttempts: 1 } };
    await settling(leaving, 'endless', { ...once, payload: { seconds: 600 } });
    await settling(leaving, 'brief', { ...once, payload: { seconds: 2 } });
    expect(await leaving.end('SIGTERM')).toBe(0);
    front.close();

    const next = await tenant.worker({ settle: () => 'again' }, { queue: 'drain' });
    expect(await ended(tenant, 'endless')).toMatchObject({
      state: 'SUCCEEDED',
      result: 'again',
      attempts: [{ number: 1, deliveries: 2 }],
    });
    expect((await ended(tenant, 'brief')).result).toEqual({ settled: expect.any(String) });
    await next.stop();
  });

  it('heartbeats through a handler that outlasts the heartbeat timeout', async () => {
    const job = await ended(tenant, 'long');
    expect(job.state).toBe('SUCCEEDED');
    expect(job.attempts).toHaveLength(1);
    expect(job.attempts[0].deliveries).toBeUndefined();
  });
});

it('schedule.ts saves a schedule and a job', async () => {
  const tenant = await newTenant();
  const env = { NEVERLOST_URL: sharedStack().apiUrl, NEVERLOST_API_KEY: tenant.key };
  expect(await typescriptProgram('examples/typescript/schedule.ts', [], env).exited).toBe(0);
  expect((await tenant.get('/v1/schedules/settlement-report')).body.handler).toBe('settle');
  expect((await tenant.get('/v1/jobs/expire-cart-8812')).body.payload).toEqual({ cartId: 8812 });
});
