import { randomUUID } from 'node:crypto';
import { sharedClient } from '../../support/shared';
import { aheadOf, dailyAt, FAR_OFF, iso } from './instants';
import { eventually, onceRead, expectOneAtATime, Team } from './team';

const EACH_SECOND = { every: '1s' };

test.concurrent(
  'FORBID skips fires for an open run, and recovers by itself however that run is ended',
  async () => {
    const team = await Team.withoutWorker();
    const doomed = team.startWorkerProcess();
    const policies = { heartbeatTimeout: '5s', retry: { maxAttempts: 1 } };
    await team.save('s', { ...EACH_SECOND, ...policies, handler: 'ignoresCancel' });
    await doomed.prints('given');
    const first = await team.firstRunIn('RUNNING', 's');
    expect(await team.firstRunIn('SKIPPED_OVERLAP', 's')).toMatchObject({
      blockedBy: first.id,
      attempts: [],
    });
    await team.save('s', { ...EACH_SECOND, handler: 'long' });
    await doomed.end('SIGKILL');

    await team.startWorker();
    const fresh = (after: string[]) =>
      eventually('a later fire runs', () => team.given('s').find(({ runId }) => !after.includes(runId)));
    // If the process died before its first heartbeat, its run is delivered again.
    team.release(first.id);
    const canceled = await fresh([first.id]);
    await team.ok('post', `runs/${canceled.runId}/cancel`);
    const terminated = await fresh([first.id, canceled.runId]);
    await sharedClient().workflow.getHandle(terminated.runId).terminate();
    const last = await fresh([first.id, canceled.runId, terminated.runId]);
    team.release();

    const runs = await team.closeBooks('s');
    expect(runs.filter(({ state }) => state !== 'SKIPPED_OVERLAP').slice(1, 4)).toMatchObject([
      { id: canceled.runId, state: 'CANCELED', reason: 'canceled' },
      { id: terminated.runId, state: 'CANCELED', reason: 'terminated' },
      { id: last.runId, state: 'SUCCEEDED' },
    ]);
    expectOneAtATime(runs);
  },
);

test.concurrent(
  'under FORBID, a manual run just before a fire blocks that fire and other manual runs',
  async () => {
    const { team, manual, at } = await aheadOf(async (at) => {
      const team = await Team.withWorker();
      await team.save('s', { ...dailyAt(at), handler: 'long' });
      await team.firstRunIn('SCHEDULED', 's');
      const manual = await team.runNow('s', { payload: 'by hand' });
      expect((await team.ok('get', 'schedules/s')).nextFireAt).toBe(iso(at));
      return { team, manual };
    });

    const blocked = { blockedBy: manual.id };
    expect(await team.firstRunIn('SKIPPED_OVERLAP', 's')).toMatchObject({ ...blocked, scheduledAt: iso(at) });
    expect(await team.call('post', 'schedules/s/runs', {})).toMatchObject({ status: 409, body: blocked });
    team.release();
    await team.runIn('SUCCEEDED', manual.id);
    expect(await team.books('s')).toHaveLength(1);
    expect(team.given('s')).toMatchObject([{ trigger: 'MANUAL', payload: 'by hand' }]);
  },
);

test.concurrent('under FORBID, run now is refused during a scheduled run and accepted after it', async () => {
  const team = await Team.withWorker();
  await team.save('s', { ...EACH_SECOND, maxRuns: 1, handler: 'long' });
  const { runId } = await team.delivery('s');
  expect(await team.call('post', 'schedules/s/runs', {})).toMatchObject({
    status: 409,
    body: { blockedBy: runId },
  });

  team.release();
  await team.runIn('SUCCEEDED', runId);
  await team.runIn('SUCCEEDED', (await team.runNow('s')).id);
  expect(team.given('s').map(({ trigger }) => trigger)).toEqual(['SCHEDULE', 'MANUAL']);
});

test.concurrent(
  'under ALLOW, five manual runs and a fire run together, and a repeated key adds none',
  async () => {
    const team = await Team.withWorker();
    await team.save('s', { every: '2s', maxRuns: 1, overlap: 'ALLOW', handler: 'long' });
    const keys = Array.from({ length: 5 }, () => randomUUID());
    const runs = await Promise.all(
      [...keys, keys[0]].map((key) => team.ok('post', 'schedules/s/runs', {}, key)),
    );
    expect(runs[5].id).toBe(runs[0].id);

    await team.delivery('s', 6);
    expect(await team.runs('s', 'state=RUNNING')).toHaveLength(6);
    team.release();
    expect(await team.books('s')).toMatchObject([{ state: 'SUCCEEDED' }]);
    expect(team.given('s').filter(({ trigger }) => trigger === 'MANUAL')).toHaveLength(5);
    expect(new Set(team.given('s').map(({ idempotencyKey }) => idempotencyKey)).size).toBe(6);
  },
);

test.concurrent(
  'run now takes an overlap of its own: beside, after or in place of the open run',
  async () => {
    const team = await Team.withWorker();
    await team.save('s', { ...FAR_OFF, handler: 'long', paused: true });
    const open = await team.runNow('s');
    await team.delivery(open.id);
    const queued = await team.runNow('s', { overlap: 'QUEUE' });
    const beside = await team.runNow('s', { overlap: 'ALLOW' });
    await team.delivery(beside.id);
    expect(await team.run(queued.id)).toMatchObject({ state: 'QUEUED', attempts: [] });

    team.release(open.id);
    team.release(beside.id);
    await team.delivery(queued.id);
    const replacing = await team.runNow('s', { overlap: 'REPLACE' });
    team.release(replacing.id);
    const ended = [
      await team.runIn('SUCCEEDED', open.id),
      await team.runIn('CANCELED', queued.id),
      await team.runIn('SUCCEEDED', replacing.id),
    ];
    expect(ended[1]!.reason).toBe('replaced');
    expectOneAtATime(ended);
  },
);

test.concurrent('QUEUE runs every fire that it owes, in order, through an edit and a pause', async () => {
  const team = await Team.withWorker();
  const policies = { overlap: 'QUEUE', misfire: { policy: 'RUN_ALL' }, handler: 'long' };
  await team.save('s', { cron: '* * * * * *', timezone: 'UTC', ...policies, payload: 'old' });
  await onceRead('five fires are owed', async () => (await team.ok('get', 'schedules/s')).owedFires >= 5);
  const { owedFires } = await team.save('s', {
    ...dailyAt(Date.now() - 60_000),
    ...policies,
    payload: 'new',
  });
  await team.ok('post', 'schedules/s/pause', {});
  team.release();
  await team.runIn('SUCCEEDED', (await team.delivery('s')).runId);
  await team.outwait(Date.now());
  expect(team.given('s')).toHaveLength(1);

  await team.ok('post', 'schedules/s/resume', {});
  await team.delivery('s', owedFires + 1);
  const runs = await team.books('s');
  expect(runs.map(({ state }) => state)).toEqual(Array(owedFires + 1).fill('SUCCEEDED'));
  expect(team.given('s')).toMatchObject(runs.map(({ scheduledAt }) => ({ scheduledAt, payload: 'old' })));
  expectOneAtATime(runs);
});

test.concurrent('REPLACE cancels the open run, and starts the new one when that has ended', async () => {
  const team = await Team.withWorker();
  await team.save('s', { every: '2s', overlap: 'REPLACE', handler: 'long' });
  await team.delivery('s', 3);
  team.release();

  const runs = await team.closeBooks('s');
  const started = runs.filter(({ attempts }) => attempts.length > 0);
  expect(started.slice(0, 2)).toMatchObject(Array(2).fill({ state: 'CANCELED', reason: 'replaced' }));
  expectOneAtATime(runs);
});

test.concurrent('under REPLACE, only the newest fire waits for a run that is slow to stop', async () => {
  const team = await Team.withWorker();
  await team.save('s', { ...EACH_SECOND, overlap: 'REPLACE', handler: 'ignoresCancel' });
  const { runId } = await team.delivery('s');
  await onceRead('a fire has given way', async () =>
    (await team.runs('s', 'state=SKIPPED_OVERLAP')).some(({ blockedBy }) => blockedBy === runId),
  );
  expect(team.given('s')).toHaveLength(1);

  team.release();
  await team.delivery('s', 2);
  expectOneAtATime(await team.closeBooks('s'));
});

test.concurrent.each([
  ['a cancel', 'CANCELED', { handler: 'long' }],
  ['a timeout', 'FAILED', { handler: 'long', timeout: '2s', retry: { maxAttempts: 1 } }],
  ['its last attempt', 'FAILED', { handler: 'failing', retry: { maxAttempts: 2, initialBackoff: '10ms' } }],
] as const)(
  'a completion-anchored interval counts on from a run ended by %s',
  async (_how, state, policies) => {
    const team = await Team.withWorker();
    await team.save('s', { ...EACH_SECOND, anchor: 'completion', ...policies });
    const { runId } = await team.delivery('s');
    if (state === 'CANCELED') await team.ok('post', `runs/${runId}/cancel`);
    const { endedAt } = await team.runIn(state, runId);

    const next = await eventually('the next fire runs', () =>
      team.given('s').find((run) => run.runId !== runId),
    );
    expect(next.scheduledAt).toBe(iso(Date.parse(endedAt!) + 1000));
    team.release();
    await team.closeBooks('s');
  },
);
