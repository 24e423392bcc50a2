import type { Run } from '../../../domain/run/run';
import { eventually, Team } from './team';

const NOW = { delay: '0ms' };
const ONCE = { retry: { maxAttempts: 1 } };

function backoffsOf({ attempts }: Run): number[] {
  return attempts
    .slice(1)
    .map((next, index) => Date.parse(next.startedAt) - Date.parse(attempts[index]!.endedAt!));
}

test.concurrent(
  'a failed attempt is retried after a growing backoff, and each keeps its record',
  async () => {
    const team = await Team.withWorker();
    const retry = { initialBackoff: '400ms', multiplier: 3, jitter: 0 };
    const { id } = await team.putJob('j', { ...NOW, handler: 'failing', payload: { succeedsAt: 3 }, retry });

    const run = await team.runIn('SUCCEEDED', id);
    expect(run.result).toBe('at last');
    expect(run.attempts.map(({ number, worker, error }) => [number, worker, error?.message])).toEqual([
      [1, 'worker', 'no luck on 1'],
      [2, 'worker', 'no luck on 2'],
      [3, 'worker', undefined],
    ]);
    const [first, second] = backoffsOf(run);
    expect(first).toBeGreaterThanOrEqual(400);
    expect(second).toBeGreaterThanOrEqual(1200);
    expect(team.given('j').map(({ attempt, idempotencyKey }) => [attempt, idempotencyKey])).toEqual(
      [1, 2, 3].map((attempt) => [attempt, run.idempotencyKey]),
    );
  },
);

test.concurrent(
  'a run fails when its attempts are used up, or at once on a non-retryable failure',
  async () => {
    const team = await Team.withWorker();
    const job = { ...NOW, handler: 'failing', retry: { maxAttempts: 2, initialBackoff: '10ms' } };
    const spent = await team.putJob('spent', job);
    const final = await team.putJob('final', { ...job, payload: { isFinal: true } });

    expect((await team.runIn('FAILED', spent.id)).attempts).toMatchObject([{ number: 1 }, { number: 2 }]);
    expect((await team.runIn('FAILED', final.id)).attempts).toMatchObject([
      { error: { message: 'no luck on 1' } },
    ]);
    expect([team.given('spent').length, team.given('final').length]).toEqual([2, 1]);
  },
);

test.concurrent.each([
  ['timeout', { handler: 'long', timeout: '4s' }, 'Timeout', /^timeout: /],
  [
    'heartbeatTimeout',
    { handler: 'beatsOnce', heartbeatTimeout: '4s' },
    'HeartbeatTimeout',
    /^heartbeatTimeout: /,
  ],
])('an attempt ends at its %s, with an error that says so', async (_field, job, type, message) => {
  const team = await Team.withWorker();
  const { id } = await team.putJob('j', { ...NOW, ...ONCE, ...job });

  const { attempts } = await team.runIn('FAILED', id);
  expect(attempts).toMatchObject([
    { worker: 'worker', error: { type, message: expect.stringMatching(message) } },
  ]);
  expect(Date.parse(attempts[0]!.endedAt!) - Date.parse(attempts[0]!.startedAt)).toBeGreaterThanOrEqual(4000);
  expect(team.given('j')).toHaveLength(1);
});

test.concurrent('time in the queue does not count towards either timeout', async () => {
  const team = await Team.withoutWorker();
  const { id, dueAt } = await team.putJob('j', { ...NOW, ...ONCE, timeout: '3s', heartbeatTimeout: '3s' });
  await eventually('both timeouts have passed', () => Date.now() > Date.parse(dueAt) + 4000);
  expect(await team.run(id)).toMatchObject({ state: 'QUEUED', attempts: [] });

  await team.startWorker();
  expect((await team.runIn('SUCCEEDED', id)).attempts).toHaveLength(1);
});

test.concurrent(
  'a delivery with no heartbeat at all is repeated twice under its number, unless heartbeats are off',
  async () => {
    const team = await Team.withWorker();
    const job = { ...NOW, handler: 'silent', retry: { maxAttempts: 2, initialBackoff: '10ms' } };
    const off = await team.putJob('off', { ...job, heartbeatTimeout: 'off' });
    const lost = await team.putJob('lost', { ...job, heartbeatTimeout: '2s' });

    const { attempts } = await team.runIn('FAILED', lost.id);
    expect(attempts.map(({ number, deliveries, error }) => [number, deliveries, error?.type])).toEqual([
      [1, 3, 'HeartbeatTimeout'],
      [2, undefined, 'HeartbeatTimeout'],
    ]);
    expect(team.given('lost').map(({ attempt }) => attempt)).toEqual([1, 1, 1, 2]);

    expect(await team.run(off.id)).toMatchObject({ state: 'RUNNING' });
    team.release();
    await team.runIn('SUCCEEDED', off.id);
    expect(team.given('off')).toHaveLength(1);
  },
);

test.concurrent("an attempt cut off by its worker's orderly shutdown goes to the next worker", async () => {
  const team = await Team.withoutWorker();
  const old = await team.startWorker('old');
  const { id } = await team.putJob('j', { ...NOW, ...ONCE, handler: 'long', heartbeatTimeout: '1h' });
  await team.delivery('j');
  await old.stop();
  await team.runIn('QUEUED', id);

  team.release();
  await team.startWorker('new');
  const { attempts } = await team.runIn('SUCCEEDED', id);
  expect(attempts).toMatchObject([{ number: 1, deliveries: 2, worker: 'new' }]);
  expect(attempts[0]!.error).toBeUndefined();
  expect(team.given('j').map(({ attempt }) => attempt)).toEqual([1, 1]);
});

test.concurrent(
  'the report of a worker that was frozen past its heartbeat timeout changes nothing',
  async () => {
    const team = await Team.withoutWorker();
    const frozen = team.startWorkerProcess();
    const retry = { initialBackoff: '10ms' };
    const job = await team.putJob('j', { ...NOW, handler: 'ignoresCancel', heartbeatTimeout: '5s', retry });
    await frozen.prints(`given ${job.idempotencyKey}`);
    process.kill(frozen.pid, 'SIGSTOP');

    await team.startWorker('successor');
    expect((await team.delivery('j')).idempotencyKey).toBe(job.idempotencyKey);
    process.kill(frozen.pid, 'SIGUSR2');
    process.kill(frozen.pid, 'SIGCONT');
    await frozen.prints('reporting');
    await frozen.end();
    expect(await team.run(job.id)).toMatchObject({ state: 'RUNNING' });

    team.release();
    const run = await team.runIn('SUCCEEDED', job.id);
    expect([run.result, run.attempts.at(-1)!.worker]).toEqual(['released', 'successor']);
  },
);

test.concurrent(
  'a job that no worker takes within expiresAfter is missed, and one without waits',
  async () => {
    const team = await Team.withoutWorker();
    const patient = await team.putJob('patient', NOW);
    const expiring = await team.putJob('expiring', { ...NOW, expiresAfter: '1s' });
    expect(await team.runIn('MISSED', expiring.id)).toMatchObject({ reason: 'expired', attempts: [] });

    await team.startWorker();
    await team.runIn('SUCCEEDED', patient.id);
    expect(team.given('expiring')).toEqual([]);
  },
);

test.concurrent('expiresAfter does not cut short a job that a worker has taken', async () => {
  const team = await Team.withWorker();
  const retry = { maxAttempts: 2, initialBackoff: '6s', jitter: 0 };
  const job = { ...NOW, handler: 'failing', payload: { succeedsAt: 2 }, retry, expiresAfter: '6s' };
  const { id } = await team.putJob('j', job);
  expect((await team.runIn('SUCCEEDED', id)).attempts).toHaveLength(2);
});
