import { readFileSync } from 'node:fs';
import { parseAllDocuments } from 'yaml';
import { importKubernetes } from '../../../cli/import/kubernetes';

const sample = readFileSync(`${__dirname}/sample-cronjobs.yaml`, 'utf8');
const objects = parseAllDocuments(sample).map((document) => document.toJS());
const edited = (from: string, to: string) => importKubernetes(sample.replace(from, to));
const note = (line: number, text: string, skipped = false) => ({
  line,
  message: expect.stringContaining(text),
  skipped,
});

test('CronJobs become schedules with their policies, and notes for the rest', () => {
  const backoff = { initialBackoff: '10s', multiplier: 2, maxBackoff: '6m' };
  expect(importKubernetes(sample)).toEqual({
    schedules: [
      {
        id: 'billing:settle',
        cron: '0 2 * * *',
        timezone: 'America/New_York',
        dstGap: 'skip',
        dstRepeat: 'both',
        handler: 'command',
        paused: true,
        overlap: 'FORBID',
        misfire: { policy: 'RUN_ONCE', window: '300s' },
        retry: { maxAttempts: 3, ...backoff },
        labels: { team: 'payments' },
        payload: {
          command: ['settle', '--shop=café', '$(SHOP)', '$(date)'],
          env: { SHOP: 'café' },
          image: 'example/settle:1.4',
        },
      },
      {
        id: 'sweep',
        cron: '0 * * * *',
        timezone: 'UTC',
        handler: 'command',
        overlap: 'ALLOW',
        misfire: { policy: 'RUN_ONCE', window: '3650d' },
        retry: { maxAttempts: 7, ...backoff },
        payload: { command: ['sweep'] },
      },
    ],
    notes: [
      note(28, '"TOKEN" takes its value from the cluster'),
      note(31, 'not carried over: "resources" (line 31)'),
      note(34, '"ConfigMap" is not a CronJob'),
      note(44, 'UTC is assumed'),
    ],
  });
});

test.each([
  ['a BOM', `\uFEFF${sample}`],
  ['CRLF', sample.replaceAll('\n', '\r\n')],
  ['trailing spaces', sample.replaceAll('\n', ' \t\n')],
  ['tabs for indents', sample.replace(/^ +/gm, (indent) => '\t'.repeat(indent.length / 2))],
  [
    'odd letter case',
    sample.replace(/timeZone|CronJob|Forbid|New_York|jobTemplate/g, (w) => w.toLowerCase()),
  ],
  ['empty documents', `---\n# nothing\n---\n${sample}---\n`],
  ['CR', sample.replaceAll('\n', '\r')],
  ['a quoted number', sample.replace('300', '"300"')],
  ['yes for true', sample.replace('suspend: true', 'suspend: yes')],
  ['a merged anchor', sample.replace('backoffLimit: 2', '<<: &limits { backoffLimit: 2 }')],
  ['a List in JSON', JSON.stringify({ kind: 'List', items: objects }, null, '\t')],
  [
    'a CronJobList',
    JSON.stringify({ kind: 'CronJobList', items: [{ ...objects[0], kind: null }, objects[2]] }),
  ],
])('%s gives the same schedules', (_, text) => {
  const { schedules, notes } = importKubernetes(text);
  expect(schedules).toEqual(importKubernetes(sample).schedules);
  expect(notes.filter(({ skipped }) => skipped)).toEqual([]);
});

test.each([
  ['@hourly', 'CRON_TZ=Asia/Tokyo ? 9 ? * 1/2', { cron: '* 9 * * 1-6/2', timezone: 'Asia/Tokyo' }],
  ['@hourly', '@every 1h30m', { every: '1h30m' }],
  ['Forbid', 'Replace', { overlap: 'REPLACE' }],
  ['backoffLimit: 2', 'backoffLimit: 0', { retry: { maxAttempts: 1 } }],
])('%s changed to %s gives %j', (from, to, fields) => {
  expect(edited(from, to).schedules).toContainEqual(expect.objectContaining(fields));
});

test.each([
  ['backoffLimit: 2', 'backoffLimit: 20', note(16, '10 is the most'), { retry: { maxAttempts: 10 } }],
  ['backoffLimit: 2', 'activeDeadlineSeconds: 90', note(16, 'each attempt'), { timeout: '90s' }],
  ['backoffLimit: 2', 'parallelism: 4', note(16, '"parallelism" (line 16)'), { id: 'billing:settle' }],
  ['command: [settle]', '', note(21, 'entrypoint'), { id: 'billing:settle' }],
  ['team: payments', '_team: payments', note(6, 'labels are not carried'), { id: 'billing:settle' }],
  ['[sweep]\n', '[sweep]\n            - name: proxy\n', note(52, 'first container'), {}],
])('%j changed to %j is imported with a note', (from, to, expected, fields) => {
  const { schedules, notes } = edited(from, to);
  expect(schedules).toMatchObject([fields, { id: 'sweep' }]);
  expect(notes).toContainEqual(expected);
});

test.each([
  ['0 2 * * *', '0 25 * * *', 9, 'schedule: hour 25 is outside 0-23'],
  ['0 2 * * *', '0 0 2 * * *', 9, 'must have 5 fields'],
  ['0 2 * * *', '@reboot', 9, '@reboot'],
  ["'0 2 * * *'", '*/5 * * * *', 9, 'not valid YAML'],
  ['America/New_York', 'EST', 10, 'did you mean "America/New_York"'],
  ['Forbid', 'Never', 11, 'must be one of Allow, Forbid, Replace'],
  ['300', '-1', 12, 'must be a whole number'],
  ['suspend: true', 'suspend: later', 13, 'must be true or false'],
  ['suspend: true', 'suspend: *unknown', 1, 'not valid YAML'],
  ['suspend: true', 'suspend: &loop [*loop]', 1, 'not valid YAML'],
  ['containers', 'boxes', 18, 'has no jobTemplate'],
  ['value: café', 'value: 1.10', 27, 'in quotes'],
  ['café', 'caf\uFFFD', 1, 'UTF-8'],
  ['name: settle', 'name: set tle', 1, 'id "billing:set tle": must be'],
  ['kind: CronJob', 'kind: CronJobs', 1, 'is not a CronJob'],
  ['kind: CronJob', '', 1, 'has no kind'],
])('%j changed to %j is named at line %i, and the other CronJob is kept', (from, to, line, message) => {
  const { schedules, notes } = edited(from, to);
  expect(schedules.map(({ id }) => id)).toEqual(['sweep']);
  expect(notes.filter(({ skipped }) => skipped)).toEqual([note(line, message, true)]);
});

test('a second CronJob of the same name is named', () => {
  const { schedules, notes } = edited('name: settle\n  namespace: billing', 'name: sweep\n');
  expect(schedules).toHaveLength(1);
  expect(notes).toContainEqual(note(39, 'same name as the CronJob at line 1', true));
});

test("the controller's zone applies only where there is no timeZone", () => {
  expect(importKubernetes(sample, { timezone: 'Asia/Tokyo', queue: 'ops' }).schedules).toMatchObject([
    { timezone: 'America/New_York', queue: 'ops' },
    { timezone: 'Asia/Tokyo', queue: 'ops' },
  ]);
});
