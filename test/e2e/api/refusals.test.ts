import { gzipSync } from 'node:zlib';
import { problemSchema } from '../../../domain/api/problem';
import { newTenant, type TestTenant } from '../../support/tenant';
import { answered, IDLE, LATER, listHolds } from './fixtures';

const [SCHEDULE, JOB] = ['put /v1/schedules/s', 'put /v1/jobs/j'];
const nested = (depth: number) =>
  `{"handler":"h","delay":"1s","payload":${'['.repeat(depth)}${']'.repeat(depth)}}`;

let api: TestTenant;
beforeAll(async () => void (api = await newTenant()));

async function refusal(status: number, call: string, body?: unknown, headers?: Record<string, string>) {
  const [method, path] = call.split(' ');
  const answer = await api[method](path, body, headers);
  expect(answer.headers.get('content-type')).toMatch(/^application\/problem\+json/);
  expect([answer.status, problemSchema.parse(answer.body).status]).toEqual([status, status]);
  expect(JSON.stringify(answer.body).length).toBeLessThan(2000);
  return answer.body;
}

test.each([
  [SCHEDULE, { handler: 'h', cron: '0 25 * * *', timezone: 'UTC' }, /^cron: .*25.*0-23/],
  [SCHEDULE, { handler: 'h', cron: '0 2 * * *' }, /^timezone: is required/],
  [SCHEDULE, { handler: 'h', cron: '0 2 * * *', timezone: 'EST' }, /^timezone: .*EST.*America\//],
  [SCHEDULE, { every: '1m' }, /^handler: is required/],
  [SCHEDULE, { ...IDLE, every: 30 }, /^every: 30 has no unit/],
  [SCHEDULE, { ...IDLE, overlap: 'never' }, /^overlap: must be one of FORBID.*"never"/],
  [SCHEDULE, { ...IDLE, retry: { maxAttempts: 11 } }, /^retry.maxAttempts: .*1 to 10.*11/],
  [SCHEDULE, { ...IDLE, retry: { attempts: 2 } }, /^retry.attempts: is unknown: use maxAttempts/],
  [SCHEDULE, { ...IDLE, timeZone: 'UTC' }, /^timeZone: is unknown: use .*timezone/],
  [SCHEDULE, { ...IDLE, paused: 'yes' }, /^paused: must be true or false.*"yes"/],
  [SCHEDULE, { ...IDLE, labels: { 'a b': 'c' } }, /^labels.a b: a label name is/],
  [SCHEDULE, { ...IDLE, payload: 'x'.repeat(70_000) }, /^payload: .*65536/],
  [SCHEDULE, [IDLE], /^body: must be a JSON object/],
  ['put /v1/schedules/a~b', IDLE, /^id: .*A-Z.*"a~b"/],
  [`put /v1/jobs/${'j'.repeat(101)}`, LATER, /^id: must be 1 to 100/],
  ['get /v1/jobs/%zz', undefined, /^path: /],
  [JOB, { ...LATER, runAt: '2030-01-01T00:00:00Z' }, /^runAt: .*not both/],
  [JOB, { handler: 'h', runAt: '2027-01-01T00:00:00' }, /^runAt: .*ambiguous/],
  [JOB, { handler: 'h', runAt: '0001-01-01T00:00:00Z' }, /^runAt: must be 1970/],
  [JOB, nested(65), /^payload: .*64 levels/],
  ['post /v1/jobs', { jobs: Array(1001).fill({}) }, /^jobs: .*1000/],
  ['post /v1/jobs/j/cancel', { force: true }, /^force: is unknown/],
  [
    'post /v1/schedules/s/backfills',
    { from: '2021-01-01T00:00:00Z', to: '2020-01-01T00:00:00Z' },
    /^to: .*later/,
  ],
  ['post /v1/preview', { every: '1s', count: 1001 }, /^count: .*1 to 1000/],
  ['patch /v1/tenant', { quotas: { pendingJobs: 1 } }, /^quotas: is unknown: use alertWebhook/],
  ['patch /v1/tenant', { alertWebhook: 'not a URL' }, /^alertWebhook: must be an http/],
  ['get /v1/runs?limit=0', undefined, /^limit: .*1 to 1000.*"0"/],
  ['get /v1/runs?state=done', undefined, /^state: must be one of SCHEDULED.*"done"/],
  ['get /v1/runs?status=FAILED', undefined, /^status: is unknown: use .*state/],
  ['get /v1/runs?jobId=a&jobId=b', undefined, /^jobId: /],
  ['get /v1/runs?cursor=abc', undefined, /^cursor: .*"abc"/],
  ['get /v1/schedules?label=team', undefined, /^label: .*name=value/],
  ['get /v1/tenant?verbose=1', undefined, /^verbose: is unknown/],
])('refusal %# names the field, the value and what is allowed: %s', async (call, body, detail) => {
  expect(await refusal(400, call, body)).toMatchObject({
    code: 'invalid_request',
    detail: expect.stringMatching(detail),
  });
});

const gzip = { 'Content-Encoding': 'gzip' };

test.each([
  ['broken JSON', 400, 'invalid_json', JOB, '{"delay": ', {}],
  ['bytes that are not UTF-8', 400, 'invalid_json', JOB, Buffer.from('{"payload":"caf\xe9"}', 'latin1'), {}],
  ['endless nesting', 400, 'invalid_json', JOB, nested(200_000), {}],
  ['a huge body', 413, 'body_too_large', JOB, ' '.repeat(2_000_000), {}],
  ['a body that unpacks to a huge one', 413, 'body_too_large', JOB, gzipSync(' '.repeat(2_000_000)), gzip],
  ['a body that is not the gzip it claims', 400, 'invalid_json', JOB, '{}', gzip],
  ['an unknown encoding', 415, 'unsupported_encoding', JOB, '{}', { 'Content-Encoding': 'rot13' }],
  ['a huge URL', 431, 'headers_too_large', `get /v1/runs?cursor=${'c'.repeat(20_000)}`, undefined, {}],
  ['an unknown path', 404, 'not_found', 'get /v1/crons', undefined, {}],
  ['a wrong method', 405, 'method_not_allowed', 'delete /v1/jobs/j', undefined, {}],
])('%s is refused with a problem document', async (_what, status, code, call, body, headers) => {
  expect(await refusal(status, call, body, headers)).toMatchObject({ code });
});

test('no refusal saved anything, and JSON is read as people send it', async () => {
  await answered(404, api.get('/v1/schedules/s'));
  const form = { 'Content-Type': 'application/x-www-form-urlencoded' };
  const payload = `${'['.repeat(600)}"\\`;
  const job = await answered(
    201,
    api.put('/v1/jobs/j', `\uFEFF${JSON.stringify({ ...LATER, payload })}\r\n`, form),
  );
  expect(job.payload).toBe(payload);
  await listHolds(api, '/v1/jobs', ['j']);
});
