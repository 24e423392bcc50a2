import pLimit from 'p-limit';
import { describeWorkflow } from '../../../temporal-config/describe-workflow';
import { epochMs } from '../../../temporal-config/timestamp';
import { sharedClient } from '../../support/shared';
import { aheadOf, clockPasses, dailyAt, DAY_MS, iso } from './instants';
import { onceRead, Team } from './team';

const NOW = { delay: '0ms' };

/** When Temporal will next hand out the run's activity, once the gateway has turned it back. */
function parkedUntil(runId: string): Promise<number> {
  return onceRead(`${runId} is parked`, async () => {
    const [activity] = (await describeWorkflow(sharedClient(), runId))!.pendingActivities!;
    expect(activity!.lastFailure!.applicationFailureInfo!.type).toBe('neverlost.Early');
    return epochMs(activity!.nextAttemptScheduleTime);
  });
}

/** A slow server slows these jobs down, where a fixed rate would bury it and every other test. */
const inTurn = pLimit(24);

/** Puts jobs, and cancels each at its own offset, from 2 s before to 2 s after `aroundMs` past its instant. */
function cancelAround(team: Team, count: number, job: object, aroundMs = 0) {
  async function putAndCancel(index: number) {
    const jobId = `job-${index}`;
    const offsetMs = Math.round(aroundMs - 2000 + (((index * 37) % count) * 4000) / count);
    const { id, dueAt } = await team.putJob(jobId, { delay: `${Math.max(0, -offsetMs) + 100}ms`, ...job });
    await clockPasses(Date.parse(dueAt) + offsetMs);
    const answer = await team.call('post', `jobs/${jobId}/cancel`);
    return { ...answer, id, givenBefore: team.given(jobId).length };
  }
  return Promise.all(Array.from({ length: count }, (_, index) => inTurn(putAndCancel, index)));
}

test.concurrent(
  'of 500 jobs cancelled around their instant, exactly those answered 200 never start',
  async () => {
    const team = await Team.withWorker();
    const answers = await cancelAround(team, 500, {});
    await team.outwait(Date.now() + 1100);

    for (const { id, status, body } of answers) {
      expect([200, 202, 409]).toContain(status);
      if (status === 200) expect([id, body.state, team.given(id)]).toEqual([id, 'CANCELED', []]);
      else if (status === 409) expect([id, body.state, team.given(id).length]).toEqual([id, 'SUCCEEDED', 1]);
      else await onceRead(`${id} has ended`, async () => (await team.run(id)).endedAt);
    }
  },
);

test.concurrent('with no worker, every cancel around the instant is in time', async () => {
  const team = await Team.withoutWorker();
  const answers = await cancelAround(team, 40, {});
  await team.startWorker();
  await team.outwait(Date.now() + 1100);

  for (const { id, status, body } of answers) {
    expect([id, status, body.state, team.given(id)]).toEqual([id, 200, 'CANCELED', []]);
  }
});

test.concurrent(
  'a cancel around the end of a backoff stops the retry, or says that it was too late',
  async () => {
    const team = await Team.withWorker();
    const retry = { initialBackoff: '2200ms', jitter: 0 };
    const answers = await cancelAround(
      team,
      40,
      { handler: 'failing', payload: { succeedsAt: 2 }, retry },
      2200,
    );
    await team.outwait(Date.now() + 2200);

    for (const { id, status, body, givenBefore } of answers) {
      expect([200, 202, 409]).toContain(status);
      if (status === 200)
        expect([id, body.state, team.given(id).length]).toEqual([id, 'CANCELED', givenBefore]);
      // A cancel that crosses the first attempt leaves the run as that attempt's worker reports it.
      else if (status === 409) expect(body.state).toBe(team.given(id).length === 2 ? 'SUCCEEDED' : 'FAILED');
      else await onceRead(`${id} has ended`, async () => (await team.run(id)).endedAt);
    }
  },
);

test.concurrent(
  'cancel answers 200 when nothing runs, 202 while a worker must stop, and 409 too late',
  async () => {
    const team = await Team.withWorker();
    const cancel = (jobId: string) => team.call('post', `jobs/${jobId}/cancel`);
    const waiting = await team.putJob('waiting', {
      ...NOW,
      handler: 'failing',
      retry: { initialBackoff: '1h' },
    });
    const obeying = await team.putJob('obeying', { ...NOW, handler: 'long' });
    const finishing = await team.putJob('finishing', { ...NOW, handler: 'ignoresCancel' });

    expect((await team.runIn('RETRYING', waiting.id)).nextAttemptAt).toBeDefined();
    expect(await cancel('waiting')).toMatchObject({ status: 200, body: { state: 'CANCELED' } });
    expect(await cancel('waiting')).toMatchObject({ status: 200, body: { state: 'CANCELED' } });

    await Promise.all([team.delivery('obeying'), team.delivery('finishing')]);
    expect(await cancel('finishing')).toMatchObject({ status: 202, body: { state: 'RUNNING' } });
    await cancel('obeying');
    expect((await team.runIn('CANCELED', obeying.id)).attempts).toMatchObject([{ worker: 'worker' }]);

    team.release();
    expect((await team.runIn('SUCCEEDED', finishing.id)).result).toBe('released');
    expect(await cancel('finishing')).toMatchObject({ status: 409, body: { state: 'SUCCEEDED' } });
    for (const jobId of ['waiting', 'obeying', 'finishing']) expect(team.given(jobId)).toHaveLength(1);
  },
);

test.concurrent(
  'a staged run is parked in Temporal, reads SCHEDULED with no attempt, and runs as attempt 1',
  async () => {
    const { team, id, at } = await aheadOf(async (at) => {
      const team = await Team.withWorker();
      await team.save('s', dailyAt(at));
      const { id } = await team.firstRunIn('SCHEDULED', 's');
      expect(await parkedUntil(id)).toBeGreaterThan(at - 1000);
      const run = await team.run(id);
      expect([run.state, run.attempts, run.queuedAt, team.given('s')]).toEqual([
        'SCHEDULED',
        [],
        undefined,
        [],
      ]);
      return { team, id };
    });

    await team.runIn('SUCCEEDED', id);
    const [run] = await team.books('s');
    expect(run).toMatchObject({ id, scheduledAt: iso(at), attempts: [{ number: 1 }] });
    expect(run!.attempts[0]!.deliveries).toBeUndefined();
    expect(team.given('s')).toMatchObject([{ attempt: 1 }]);
  },
);

test.concurrent('a staged run that is cancelled is not staged again, and the schedule goes on', async () => {
  const { team, id, at } = await aheadOf(async (at) => {
    const team = await Team.withWorker();
    await team.save('s', { every: '2s', startAt: iso(at) });
    const { id } = await team.firstRunIn('SCHEDULED', 's');
    expect(await team.call('post', `runs/${id}/cancel`)).toMatchObject({ status: 200 });
    return { team, id };
  });

  expect(Date.parse((await team.delivery('s')).scheduledAt)).toBeGreaterThan(at);
  const [first] = await team.closeBooks('s');
  expect(first).toMatchObject({ id, scheduledAt: iso(at), state: 'CANCELED', attempts: [] });
});

test.concurrent('parked jobs can be moved and cancelled', async () => {
  const { team, moved, at } = await aheadOf(async (at) => {
    const team = await Team.withWorker();
    const jobIds = ['moved', 'canceled', 'both'];
    const [moved] = await Promise.all(
      jobIds.map(async (jobId) => {
        const job = await team.putJob(jobId, { runAt: iso(at) });
        await parkedUntil(job.id);
        return job;
      }),
    );
    await team.putJob('moved', { runAt: iso(at + 2000), payload: 'new' });
    await team.putJob('both', { runAt: iso(at + 1000) });
    for (const jobId of jobIds.slice(1)) {
      expect(await team.call('post', `jobs/${jobId}/cancel`)).toMatchObject({ status: 200 });
    }
    return { team, moved: moved! };
  }, 14_000);

  await team.runIn('SUCCEEDED', moved.id);
  const { idempotencyKey } = moved;
  expect(team.given('moved')).toMatchObject([
    { scheduledAt: iso(at + 2000), payload: 'new', idempotencyKey },
  ]);
  expect(team.given('moved')[0]!.receivedAt).toBeGreaterThanOrEqual(at + 2000);
  expect([team.given('canceled'), team.given('both')]).toEqual([[], []]);
});

test.concurrent('a job that is moved and cancelled at the same moment ends cancelled', async () => {
  const team = await Team.withoutWorker();
  for (let index = 0; index < 20; index++) {
    const jobId = `job-${index}`;
    const { id } = await team.putJob(jobId, { delay: '1d' });
    const [move, cancel] = await Promise.all([
      team.call('put', `jobs/${jobId}`, { handler: 'quick', runAt: iso(Date.now() + 2 * DAY_MS) }),
      clockPasses(Date.now() + index * 2).then(() => team.call('post', `jobs/${jobId}/cancel`)),
    ]);
    expect([200, 409]).toContain(move.status);
    expect([cancel.status, (await team.run(id)).state]).toEqual([200, 'CANCELED']);
  }
});
