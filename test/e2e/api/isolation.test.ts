import type { Route } from '../../../api/route';
import { ROUTES } from '../../../api/routes';
import { caller } from '../../support/http';
import { sharedStack } from '../../support/shared';
import { admin, newTenant, type TestTenant } from '../../support/tenant';
import { until } from '../../support/until';
import { answered, IDLE, inState, LATER, listHolds } from './fixtures';

const SECRET = 'owners-secret';
const RANGE = { from: '2020-01-01T00:00:00Z', to: '2020-06-01T00:00:00Z' };
const named = (routes: Route[]) => routes.map((route) => [`${route.method} ${route.path}`, route] as const);

let owner: TestTenant;
let other: TestTenant;
/** What to put in each place of a path that takes a parameter. A new place must be added here. */
let idsByPlace: Record<string, string[]>;
let before: unknown;

function pathsOf({ path }: Route): string[] {
  return [...path.matchAll(/(\w+)\/(\{\w+\})/g)].reduce(
    (paths, [, place, parameter]) =>
      paths.flatMap((each) => idsByPlace[place].map((id) => each.replace(parameter, id))),
    [path],
  );
}

function bodyOf({ path, method, exampleBody }: Route) {
  return method === 'post' && path.endsWith('/backfills') ? RANGE : exampleBody;
}

async function ownersThings() {
  const paths = [
    '/v1/schedules/s',
    '/v1/schedules/s/backfills',
    '/v1/jobs/j',
    '/v1/jobs/canceled',
    '/v1/tenant',
  ];
  return Promise.all(paths.map((path) => answered(200, owner.get(path))));
}

beforeAll(async () => {
  [owner, other] = await Promise.all([newTenant(), newTenant()]);
  const secret = { payload: SECRET, queue: SECRET };
  for (const id of ['s', 's2']) await answered(201, owner.put(`/v1/schedules/${id}`, { ...IDLE, ...secret }));
  const job = await answered(201, owner.put('/v1/jobs/j', { ...LATER, ...secret }));
  const canceled = await answered(201, owner.put('/v1/jobs/canceled', { ...LATER, ...secret }));
  await answered(200, owner.post('/v1/jobs/canceled/cancel'));
  const backfill = await answered(202, owner.post('/v1/schedules/s/backfills', RANGE));
  idsByPlace = {
    schedules: ['s'],
    jobs: ['j'],
    backfills: [backfill.id],
    runs: [job.id, canceled.id, backfill.openRunId, `${owner.id}~schedule~s`, `${other.id}~tenant`],
    tenants: [owner.id],
    keys: [(await admin().get(`/v1/admin/tenants/${owner.id}`)).body.keys[0].id],
  };
  await listHolds(owner, '/v1/schedules', ['s', 's2']);
  await listHolds(owner, '/v1/jobs', ['j', 'canceled']);
  before = await ownersThings();
});

test('only health, docs and pages need no key, and only the admin key opens /v1/admin', () => {
  for (const { path, auth } of ROUTES.filter((route) => route.path.startsWith('/v1/'))) {
    expect([path, auth]).toEqual([path, path.startsWith('/v1/admin/') ? 'admin' : 'tenant']);
  }
});

test.each(named(ROUTES.filter(({ auth }) => auth !== 'none')))(
  '%s refuses no key, a wrong key and the other kind of key',
  async (_name, route) => {
    const { apiUrl } = sharedStack();
    const wrongKey = other.key.replace(other.id, owner.id);
    const otherKind = route.auth === 'admin' ? owner : admin();
    const [path] = pathsOf(route);
    await answered(401, caller(apiUrl)[route.method](path, bodyOf(route)));
    await answered(401, caller(apiUrl, wrongKey)[route.method](path, bodyOf(route)));
    await answered(403, otherKind[route.method](path, bodyOf(route)));
  },
);

test.each(named(ROUTES.filter(({ auth }) => auth === 'tenant')))(
  "%s gives another tenant nothing of the owner's",
  async (_name, route) => {
    const stranger = route.method === 'put' ? await newTenant() : other;
    for (const path of pathsOf(route)) {
      const { status, body } = await stranger[route.method](path, bodyOf(route));
      // A PUT makes the stranger a thing of its own by that name.
      expect(status).toBe(route.method === 'put' ? 201 : path === route.path ? 200 : 404);
      expect(JSON.stringify(body)).not.toContain(SECRET);
      if (status !== 404) expect(JSON.stringify(body)).not.toContain(owner.id);
    }
  },
);

test('a cursor is good only for the tenant, the list and the filters that gave it', async () => {
  const lists = ROUTES.filter(
    ({ auth, query }) => auth === 'tenant' && query?.safeParse({ cursor: 'c' }).success,
  );
  for (const source of ['/v1/schedules', '/v1/jobs', '/v1/runs']) {
    const { nextCursor } = await answered(200, owner.get(`${source}?limit=1`));
    await answered(200, owner.get(`${source}?cursor=${nextCursor}`));
    for (const { path } of lists) await answered(400, other.get(`${path}?cursor=${nextCursor}`));
    await answered(400, owner.get(`/v1/runs?state=FAILED&cursor=${nextCursor}`));
  }
});

test("none of that changed the owner's things", async () => {
  expect(await ownersThings()).toEqual(before);
});

test('labels and searches with quotes, wildcards and query keywords stay text', async () => {
  const api = await newTenant();
  const texts = [
    "it's",
    'say "hi"',
    'back\\',
    '100%',
    'a_b',
    'a~b',
    "x' OR NlTenant != '",
    'a" OR "b',
    'ORDER BY a',
    '♡ é\n',
    '(a) -- ?',
    '(a) -- :b, @c; /=+#!.',
    '',
  ];
  for (const [index, text] of texts.entries()) {
    await answered(
      201,
      api.put(`/v1/schedules/s${index}`, { ...IDLE, labels: { note: text }, description: text }),
    );
  }
  await listHolds(
    api,
    '/v1/schedules',
    texts.map((_text, index) => `s${index}`),
  );
  for (const [index, text] of texts.entries()) {
    const encoded = encodeURIComponent(text);
    await listHolds(api, `/v1/schedules?label=note=${encoded}`, [`s${index}`]);
    const { items } = await answered(200, api.get(`/v1/schedules?search=${encoded}`));
    expect(items.map(({ id }) => id)).toContain(`s${index}`);
    expect(JSON.stringify(items)).not.toContain(SECRET);
    if (text !== 'a_b') await answered(400, api.get(`/v1/runs?scheduleId=${encoded}`));
  }
  await answered(201, api.put('/v1/schedules/no', IDLE));
  await listHolds(api, '/v1/schedules?search=n', ['no']);
  for (const search of ['%25', 'n_', '%27']) await listHolds(api, `/v1/schedules?search=${search}`, []);
});

test('equal ids, and names that join to the same text, share nothing', async () => {
  const prefix = other.id;
  const [a, ab] = await Promise.all(
    [`${prefix}.a`, `${prefix}.a-b`].map((id) => newTenant(undefined, { id })),
  );
  const cases = [
    [a, 'b-c'],
    [ab, 'c'],
    [a, 'same'],
    [ab, 'same'],
  ] as const;
  const workers = await Promise.all([a, ab].map((api) => api.worker({ report: () => null })));
  const runAt = '2020-01-01T00:00:00Z';
  for (const [api, id] of cases) {
    const template = { handler: 'report', payload: api.id };
    await answered(201, api.put(`/v1/schedules/${id}`, { every: '1s', maxRuns: 1, ...template }));
    await answered(201, api.put(`/v1/jobs/${id}`, { runAt, ...template }));
  }
  await until('every run is delivered', () => workers.every(({ deliveries }) => deliveries.length === 4));
  for (const [api, id] of cases) await inState(api, `/v1/jobs/${id}`, 'SUCCEEDED');
  const payloads = workers.map(({ deliveries }) => [...new Set(deliveries.map(({ payload }) => payload))]);
  expect(payloads).toEqual([[a.id], [ab.id]]);
  const keys = workers.flatMap(({ deliveries }) => deliveries.map(({ idempotencyKey }) => idempotencyKey));
  expect(new Set(keys).size).toBe(8);

  await answered(204, a.delete('/v1/schedules/same'));
  await listHolds(a, '/v1/schedules', ['b-c']);
  await listHolds(ab, '/v1/schedules', ['c', 'same']);
});
