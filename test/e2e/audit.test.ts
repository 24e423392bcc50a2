import { sharedClient } from '../support/shared';
import { newTenant, type TestTenant } from '../support/tenant';
import { until } from '../support/until';

const iso = (at: number) => new Date(at).toISOString();

let tenant: TestTenant;
beforeAll(async () => {
  tenant = await newTenant();
});

async function auditOf(id: string, range: Record<string, string> = {}) {
  const { status, body } = await tenant.get(`/v1/schedules/${id}/audit?${new URLSearchParams(range)}`);
  expect({ status, detail: body.detail }).toEqual({ status: 200 });
  return body;
}

/** Oldest first. */
async function runsOf(id: string, state: string): Promise<any[]> {
  const { body } = await tenant.get(`/v1/runs?scheduleId=${id}&state=${state}&limit=1000`);
  return body.items.sort((a: any, b: any) => a.scheduledAt.localeCompare(b.scheduledAt));
}

function succeeded(id: string, count: number) {
  return until(`${count} runs have succeeded`, async () => {
    const runs = await runsOf(id, 'SUCCEEDED');
    return runs.length >= count && runs;
  });
}

async function deleteWorkflow(workflowId: string) {
  const { workflowService, options } = sharedClient();
  await workflowService.deleteWorkflowExecution({
    namespace: options.namespace,
    workflowExecution: { workflowId },
  });
}

test.concurrent.each([
  ['grid', { every: '1s', overlap: 'ALLOW', misfire: { policy: 'RUN_ALL' } }],
  ['chain', { every: '1s', anchor: 'completion' }],
])('a %s of fires adds up, until the workflow of a run is deleted', async (id, timing) => {
  await tenant.worker({ work: () => null }, { queue: id });
  await tenant.put(`/v1/schedules/${id}`, { ...timing, handler: 'work', queue: id });
  await until(
    'an audit of the live schedule has seen four fires',
    async () => (await auditOf(id)).fires >= 4,
  );
  const [, second, third] = await succeeded(id, 4);
  expect((await auditOf(id)).unaccounted).toEqual([]);
  await tenant.post(`/v1/schedules/${id}/pause`);
  const before = await auditOf(id);
  expect(before).toMatchObject({ accounted: before.fires, unaccounted: [] });

  await deleteWorkflow(second.id);
  await until(
    'the run is gone',
    async () => (await runsOf(id, 'SUCCEEDED')).every((run) => run.id !== second.id),
    90_000,
  );

  const lost = { accounted: before.fires - 1, unaccounted: [second.scheduledAt] };
  expect(await auditOf(id)).toMatchObject({ fires: before.fires, ...lost });
  const onlyIt = { from: second.scheduledAt, to: third.scheduledAt };
  expect(await auditOf(id, onlyIt)).toMatchObject({ fires: 1, accounted: 0, unaccounted: lost.unaccounted });
  expect(await auditOf(id, { from: third.scheduledAt })).toMatchObject({
    fires: before.fires - 2,
    unaccounted: [],
  });
});

test.concurrent(
  'fires that wait their turn are accounted for, and those of a pause are no fires',
  async () => {
    const definition = { every: '1s', handler: 'work', queue: 'nobody', misfire: { policy: 'RUN_ALL' } };
    const { body: created } = await tenant.put('/v1/schedules/owing', definition);
    await until('three are owed', async () => (await tenant.get('/v1/schedules/owing')).body.owedFires >= 3);
    const { body: paused } = await tenant.post('/v1/schedules/owing/pause');
    const pausedAt = Date.parse(paused.pause.at);
    await until('the pause has had fires', () => Date.now() > pausedAt + 2000);

    const fires = Math.floor((pausedAt - Date.parse(created.createdAt)) / 1000);
    expect(await auditOf('owing', { from: '2020-01-01T00:00:00Z' })).toMatchObject({
      ...{ fires, accounted: fires, waiting: fires - 1, unaccounted: [], states: { QUEUED: 1 } },
      ...{ from: created.createdAt, reachesBackTo: created.createdAt },
    });
  },
);

test.concurrent(
  'a record that covers many fires accounts for those of a range that ends before it',
  async () => {
    const definition = { every: '1s', handler: 'work', queue: 'nobody', paused: true };
    const createdAt = Date.parse((await tenant.put('/v1/schedules/covering', definition)).body.createdAt);
    await until('four fires have passed', () => Date.now() > createdAt + 4100);
    await tenant.post('/v1/schedules/covering/resume', { catchUp: true });

    const audit = await auditOf('covering', { from: iso(createdAt + 2000), to: iso(createdAt + 3001) });
    expect(audit).toMatchObject({ fires: 2, accounted: 2, waiting: 0, states: { QUEUED: 2 } });
    await tenant.delete('/v1/schedules/covering');
  },
);

test.concurrent("another tenant's schedule is not found, and a backward range is refused", async () => {
  await tenant.put('/v1/schedules/mine', { every: '1d', handler: 'work' });
  expect((await (await newTenant()).get('/v1/schedules/mine/audit')).status).toBe(404);
  const { status, body } = await tenant.get(`/v1/schedules/mine/audit?from=${iso(2e12)}&to=${iso(1e12)}`);
  expect([status, body.errors[0].field]).toEqual([400, 'to']);
  expect(await auditOf('mine', { to: iso(1e12) })).toMatchObject({ fires: 0, unaccounted: [] });
});
