import { sharedClient } from '../../support/shared';
import { aheadOf, iso } from './instants';
import { onceRead, Team } from './team';

const SIZE = 110;

async function rowsOf(query: string): Promise<number> {
  return (await sharedClient().workflow.count(query)).count;
}

test("a herd runs once and on time, and its runs end through the platform's shared queue", async () => {
  const { team, ids, at } = await aheadOf(async (at) => {
    const team = await Team.withWorker();
    const jobs = Array.from({ length: SIZE }, (_, n) => team.putJob(`job-${n}`, { runAt: iso(at) }));
    return { team, ids: (await Promise.all(jobs)).map(({ id }) => id) };
  }, 20_000);

  const queues = [];
  for (const id of ids) {
    await team.runIn('SUCCEEDED', id);
    expect(team.given(id).map(({ receivedAt }) => receivedAt >= at)).toEqual([true]);
    const events = (await sharedClient().workflow.getHandle(id).fetchHistory()).events!;
    const completedAt = events.findIndex((event) => event.activityTaskCompletedEventAttributes);
    queues.push(events[completedAt + 1]!.workflowTaskScheduledEventAttributes!.taskQueue!.name);
  }
  expect(queues).toContain('neverlost');
});

test('replaced and ended runs leave the indexes that lists and the watchdog walk', async () => {
  const team = await Team.withWorker();
  const { id: tenantId } = team.tenant;
  for (const delay of ['1h', '2h']) await team.putJob('cart', { delay });
  await team.runIn('SUCCEEDED', (await team.putJob('cart', { delay: '0ms' })).id);

  const queries = [
    `NlTenant = '${tenantId}' AND WorkflowType = 'run'`,
    `NlList = '${tenantId}~run'`,
    `NlListState = '${tenantId}~SUCCEEDED'`,
    `NlListState = '${tenantId}~OPEN'`,
    `NlTenant = '${tenantId}' AND NlDueAt IS NOT NULL`,
  ];
  await onceRead('visibility has caught up', async () => {
    expect(await Promise.all(queries.map(rowsOf))).toEqual([3, 1, 1, 0, 0]);
    return true;
  });
});
