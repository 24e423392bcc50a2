import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../support/program';
import { sharedClient, sharedStack } from '../support/shared';
import { defaultStore } from '../support/stack';
import { newTenant, type TestTenant } from '../support/tenant';
import { until } from '../support/until';

const PAGE = readFileSync(join(ROOT, 'docs/temporal-ui.md'), 'utf8');
const QUERIES = [...PAGE.matchAll(/^-- (.+)\n(.+)$/gm)].map(([, title, query]) => ({ title, query }));

let tenant: TestTenant;
let expected: Record<string, string[]>;
let skips: any[];
let failed: any;

const runs = async (filter: string) => (await tenant.get(`/v1/runs?${filter}&limit=1000`)).body.items;
const idsOf = (items: any[]) => items.map(({ id }) => id);
const handle = (id: string) => sharedClient().workflow.getHandle(id);

beforeAll(async () => {
  // The other tenant has the same names, which no query of one tenant may find.
  const [own, other] = await Promise.all([newTenant(), newTenant()]);
  tenant = own;
  await tenant.worker({
    settle: ({ trigger }) => (trigger === 'MANUAL' ? Promise.reject(new Error('No bank')) : 1),
  });
  for (const { put } of [tenant, other]) {
    await put('/v1/schedules/settlement-report', {
      ...{ cron: '0 2 29 2 *', timezone: 'UTC', handler: 'settle', overlap: 'ALLOW' },
      ...{ retry: { maxAttempts: 1 }, labels: { team: 'billing' } },
    });
    await put('/v1/jobs/expire-cart-8812', { delay: '1h', handler: 'expire' });
  }
  const range = { from: '2020-01-01T00:00:00Z', to: '2025-01-01T00:00:00Z' };
  await tenant.post('/v1/schedules/settlement-report/backfills', range);
  await tenant.post('/v1/schedules/settlement-report/runs');
  await tenant.put('/v1/schedules/busy', { every: '1s', handler: 'sync', queue: 'reports' });
  await until('a fire is skipped', async () => (await runs('state=SKIPPED_OVERLAP'))[0]);
  await tenant.post('/v1/schedules/busy/pause', { note: '[a note](https://example.com)' });

  const history = await until('three runs have ended', async () => {
    const ended = await runs('scheduleId=settlement-report&state=SUCCEEDED,FAILED');
    return ended.length === 3 && ended;
  });
  failed = history.find(({ state }) => state === 'FAILED');
  skips = await runs('state=SKIPPED_OVERLAP');
  const [report, busy] = ['settlement-report', 'busy'].map((id) => `${tenant.id}~schedule~${id}`);
  expected = {
    "A tenant's schedules": [report, busy],
    'Its paused schedules': [busy],
    'Its schedules with a label': [report],
    'The history of one schedule': idsOf(history),
    'What became of its fires of one day': idsOf(history.filter((run) => run.scheduledAt.startsWith('2024'))),
    'One job, and its retries': [`${tenant.id}~job~expire-cart-8812`],
    "A tenant's failed runs": [failed.id],
    'Its open runs on one queue': [skips[0].blockedBy],
  };
});

/** Through the Web UI's own server, as its list page asks. */
async function listed(query: string): Promise<string[]> {
  // The test cluster has no Web UI, and what matters there is that PostgreSQL reads the query alike.
  if (defaultStore() === 'postgres') {
    const request = { namespace: 'default', query, pageSize: 1000 };
    const { executions } = await sharedClient().workflowService.listWorkflowExecutions(request);
    return executions.map(({ execution }) => execution!.workflowId!).sort();
  }
  const search = new URLSearchParams({ query, pageSize: '1000' });
  const response = await fetch(`${sharedStack().uiUrl}/api/v1/namespaces/default/workflows?${search}`);
  const body: any = await response.json();
  if (!response.ok) throw new Error(body.message);
  return (body.executions ?? []).map(({ execution }) => execution.workflowId).sort();
}

test.each(QUERIES)('the documented query finds just that: $title', async ({ title, query }) => {
  const isAcrossTenants = !query.includes("'payments'");
  // Other tests' tenants share this server.
  const own = isAcrossTenants ? `${query} AND NlTenant = 'payments'` : query;
  await until('it is listed', async () => {
    const wanted = isAcrossTenants ? idsOf(await runs('state=MISSED,SKIPPED_OVERLAP')) : expected[title];
    expect(wanted.length).toBeGreaterThan(0);
    expect(await listed(own.replace("'payments'", `'${tenant.id}'`))).toEqual(wanted.toSorted());
    return true;
  });
});

test('a failed run shows as failed, and the record of a skip says what blocked it', async () => {
  const failure = await handle(failed.id).describe();
  expect(failure.status.name).toBe('FAILED');
  expect(await failure.staticSummary()).toMatch(
    /^Manual run of `settlement-report` for .*, handler `settle`$/,
  );

  const skip = await handle(skips[0].id).describe();
  expect(await skip.staticSummary()).toMatch(/^\*\*SKIPPED_OVERLAP\*\* \(overlap\): .* of `busy`/);
  expect(await skip.staticDetails()).toContain(skips[0].blockedBy);
});

test("a schedule's current details give its state, without the tenant's free text", async () => {
  const metadata = await handle(`${tenant.id}~schedule~busy`).query<any>('__temporal_workflow_metadata');
  expect(metadata.currentDetails).toMatch(/^\*\*PAUSED\*\* since .*, every `1s`/);
  expect(metadata.currentDetails).toContain(`Open runs: 1, \`${skips[0].blockedBy}\``);
  expect(metadata.currentDetails).not.toContain('a note');
});

test('the record of a skip has the priority of other work, so that overload cannot starve it', async () => {
  const [skip, run] = await Promise.all([skips[0].id, failed.id].map((id) => handle(id).describe()));
  expect(skip!.priority!.priorityKey).toBe(run!.priority!.priorityKey);
  expect(skip!.priority!.fairnessKey).not.toBe(run!.priority!.fairnessKey);
});
