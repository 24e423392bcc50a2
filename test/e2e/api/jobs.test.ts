import { DAY_MS } from '../../../domain/duration';
import { jobBodySchema, jobInput } from '../../../domain/run/job';
import { runSchema } from '../../../domain/run/run';
import { replaceJob } from '../../../workflows/messages/run';
import { sharedClient } from '../../support/shared';
import { newTenant } from '../../support/tenant';
import { answered, inState, LATER, listHolds, numbered, statusCounts } from './fixtures';

const PATH = '/v1/jobs/cart';

test('a job answers as its run, the same from a PUT, a read by either id and a cancel', async () => {
  const api = await newTenant();
  const job = await answered(201, api.put(PATH, { ...LATER, payload: { cartId: 1 } }));
  expect(runSchema.parse(job)).toMatchObject({ jobId: 'cart', state: 'SCHEDULED', payload: { cartId: 1 } });
  expect(await answered(200, api.get(PATH))).toEqual(job);
  expect(await answered(200, api.get(`/v1/runs/${job.id}`))).toEqual(job);

  const canceled = await answered(200, api.post(`${PATH}/cancel`));
  expect(canceled).toMatchObject({ id: job.id, state: 'CANCELED', reason: 'canceled' });
  expect(await answered(200, api.post(`${PATH}/cancel`))).toEqual(canceled);
  expect(await answered(409, api.put(PATH, LATER))).toMatchObject({ code: 'job_canceled' });
  await answered(404, api.post('/v1/jobs/other/cancel'));
});

test('until it is due a PUT replaces a job and keeps its key; afterwards only the same body is taken', async () => {
  const api = await newTenant();
  const first = await answered(201, api.put(PATH, LATER));
  const pushedBack = await answered(200, api.put(PATH, LATER));
  expect(pushedBack.scheduledAt > first.scheduledAt).toBe(true);
  await listHolds(api, '/v1/jobs', ['cart']);

  const worker = await api.worker({ expire: () => 'done' });
  const now = { runAt: '2020-01-01T00:00:00Z', handler: 'expire', payload: 2 };
  expect(await answered(200, api.put(PATH, now))).toMatchObject({ idempotencyKey: first.idempotencyKey });
  expect(await inState(api, PATH, 'SUCCEEDED')).toMatchObject({ payload: 2, result: 'done' });
  expect(await answered(200, api.put(PATH, now))).toMatchObject({ state: 'SUCCEEDED' });
  expect(await answered(409, api.put(PATH, LATER))).toMatchObject({ code: 'job_conflict' });
  expect(await answered(409, api.post(`${PATH}/cancel`))).toMatchObject({
    code: 'run_ended',
    state: 'SUCCEEDED',
  });
  expect(worker.deliveries).toMatchObject([{ payload: 2, idempotencyKey: first.idempotencyKey }]);
});

test('a job that is moved earlier in steps runs at its last time', async () => {
  const api = await newTenant();
  await api.worker({ expire: () => null });
  await answered(201, api.put(PATH, LATER));
  for (const delay of ['10m', '20m', '1s']) await answered(200, api.put(PATH, { ...LATER, delay }));
  await inState(api, PATH, 'SUCCEEDED');
});

test('repeating a move that was cut off halfway makes the job run', async () => {
  const api = await newTenant();
  await api.worker({ expire: () => null });
  const { id } = await answered(201, api.put(PATH, LATER));
  const body = { runAt: '2020-01-01T00:00:00Z', handler: 'expire' };
  const input = jobInput(api.id, 'cart', jobBodySchema.parse(body), Date.now());
  await sharedClient()
    .workflow.getHandle(id)
    .executeUpdate(replaceJob, { args: [input] });
  await answered(200, api.put(PATH, body));
  await inState(api, PATH, 'SUCCEEDED');
});

test('of many PUTs of one job at once, one creates it and the rest replace it', async () => {
  const api = await newTenant();
  const answers = await Promise.all(numbered('p', 8).map((payload) => api.put(PATH, { ...LATER, payload })));
  expect(statusCounts(answers)).toEqual({ 201: 1, 200: 7 });
  await listHolds(api, '/v1/jobs', ['cart']);
});

test('a cancel that crosses with a replacement still cancels the job', async () => {
  const api = await newTenant();
  await Promise.all(
    numbered('/v1/jobs/j', 8).map(async (path) => {
      await answered(201, api.put(path, { ...LATER, delay: '19s' }));
      const [put] = await Promise.all([api.put(path, LATER), answered(200, api.post(`${path}/cancel`))]);
      expect([200, 409]).toContain(put.status);
      expect((await api.get(path)).body.state).toBe('CANCELED');
    }),
  );
});

test('jobs 25 and 30 days out stay pending, and 31 days is refused', async () => {
  const api = await newTenant();
  const worker = await api.worker({ expire: () => null });
  const inDays = (days: number) => ({ handler: 'expire', runAt: new Date(Date.now() + days * DAY_MS) });
  await answered(201, api.put('/v1/jobs/in-25', inDays(25)));
  await answered(201, api.put('/v1/jobs/in-30', inDays(30)));
  await answered(201, api.put('/v1/jobs/moved', { ...LATER, delay: '25d' }));
  await answered(200, api.put('/v1/jobs/moved', { ...LATER, delay: '30d' }));
  await answered(400, api.put('/v1/jobs/in-31', inDays(31)));
  await answered(400, api.put('/v1/jobs/in-31', { ...LATER, delay: '31d' }));

  await answered(201, api.put('/v1/jobs/soon', { ...LATER, delay: '1s' }));
  await inState(api, '/v1/jobs/soon', 'SUCCEEDED');
  await listHolds(api, '/v1/jobs?state=SCHEDULED', ['in-25', 'in-30', 'moved']);
  expect(worker.deliveries).toMatchObject([{ jobId: 'soon' }]);
});

test('a batch gives each item the status of its PUT, and puts a repeated id in order', async () => {
  const api = await newTenant();
  await answered(201, api.put('/v1/jobs/gone', LATER));
  await answered(200, api.post('/v1/jobs/gone/cancel'));
  const jobs = [
    { id: 'twice', ...LATER, payload: 1 },
    { id: 'bad', ...LATER, delay: 5 },
    { id: 'twice', ...LATER, payload: 2 },
    { id: 'gone', ...LATER },
    null,
    { id: 'timeless', handler: 'expire' },
    { id: 'fine', ...LATER },
  ];
  expect((await answered(200, api.post('/v1/jobs', { jobs }))).items).toMatchObject([
    { id: 'twice', status: 201 },
    { id: 'bad', status: 400, problem: { errors: [{ field: 'delay', received: '5' }] } },
    { id: 'twice', status: 200 },
    { id: 'gone', status: 409, problem: { code: 'job_canceled' } },
    { id: '', status: 400 },
    { id: 'timeless', status: 400, problem: { errors: [{ field: 'runAt' }] } },
    { id: 'fine', status: 201 },
  ]);
  expect((await api.get('/v1/jobs/twice')).body.payload).toBe(2);
  await answered(404, api.get('/v1/jobs/bad'));
});
