import { readScheduleFile } from '../../../cli/apply/read-file';
import { CommandError } from '../../../cli/exit';

function read(written: string | Buffer, set?: string) {
  const bytes = Buffer.from(written);
  return readScheduleFile({ name: 'f', bytes, text: new TextDecoder().decode(bytes) }, set);
}

function errorsOf(written: string | Buffer, set?: string): string {
  try {
    read(written, set);
  } catch (error) {
    if (error instanceof CommandError) return error.message;
    throw error;
  }
  throw new Error('The file was accepted');
}

const CLEAN = `set: billing
schedules:
  - id: nightly
    cron: "0 2 * * *"
    timezone: Europe/Paris
    handler: settle
`;
const withLine = (line: string) => `${CLEAN}    ${line}\n`;

test('completes each schedule from the defaults, and labels it with its set', () => {
  expect(read(CLEAN)).toMatchObject({
    set: 'billing',
    entries: [{ id: 'nightly', body: { overlap: 'FORBID', labels: { 'neverlost/set': 'billing' } } }],
  });
});

const fields = { id: 'nightly', cron: '0 2 * * *', timezone: 'Europe/Paris', handler: 'settle' };

test.each([
  ['a BOM and CRLF', `\uFEFF${CLEAN.replaceAll('\n', '\r\n')}`],
  ['tabs', CLEAN.replace(/^( {2})+/gm, (indent) => '\t'.repeat(indent.length / 2))],
  ['trailing spaces', CLEAN.replaceAll('\n', '  \n')],
  [
    'odd letter case',
    CLEAN.replace('timezone: Europe', 'timeZone: europe').replace('schedules', 'Schedules'),
  ],
  ['document markers', `---\n${CLEAN}---\n`],
  ['an empty field', withLine('description:')],
  ['JSON', JSON.stringify({ $schema: 'x', set: 'billing', schedules: [fields] }, undefined, '\t')],
  ['a bare list', JSON.stringify([fields])],
  [
    'anchors',
    `x-base: &base {handler: settle, cron: "@daily"}\n${CLEAN.replace('handler: settle', '<<: *base')}`,
  ],
])('reads %s as it reads the clean file', (_name, text) => {
  expect(read(text, 'billing')).toEqual(read(CLEAN));
});

test.each([
  ['paused: no', { paused: false }],
  ['paused: Yes', { paused: true }],
  ['labels: {version: 1.10, on: no, live: true}', { labels: { version: '1.10', on: 'no', live: 'true' } }],
  ['retry: {maxAttempts: "5"}', { retry: { maxAttempts: 5 } }],
  ['queue: 007', { queue: '007' }],
  ['skipDates: [2027-12-25]', { skipDates: ['2027-12-25'] }],
  ['startAt: 2027-03-01T09:00:00-05:00', { startAt: '2027-03-01T14:00:00.000Z' }],
  [
    'payload: {day: 2027-12-25, at: 12:30, none: null}',
    { payload: { day: '2027-12-25', at: '12:30', none: null } },
  ],
  ['payload: null', { payload: null }],
])('reads %s as it was meant', (line, expected) => {
  expect(read(withLine(line)).entries[0]?.body).toMatchObject(expected);
});

test('keeps `no` in a payload as text, and says so', () => {
  const { entries, warnings } = read(withLine('payload: {country: no}'));
  expect(entries[0]?.body.payload).toEqual({ country: 'no' });
  expect(warnings).toEqual([expect.stringContaining('f:7: no is read as text')]);
});

test.each([
  [CLEAN.replace('"0 2 * * *"', '*/5 * * * *'), /f:4: .*write "\*\/5 \* \* \* \*", in quotes/],
  [CLEAN.replace('"0 2 * * *"', '* * * * *'), /f:4: .*write "\* \* \* \* \*", in quotes/],
  [CLEAN.replace('"0 2 * * *"', '@daily'), /f:4: .*write "@daily", in quotes/],
  [CLEAN.replace('0 2', '0 25'), /f:4: cron: .*25/],
  [CLEAN.replace('    handler: settle\n', ''), /f:3: handler: is required/],
  [CLEAN.replace('schedules', 'jobs'), /f:1: expected "schedules:"/],
  [withLine('timout: 1h'), /f:7: timout: is not a field: did you mean timeout\?/],
  [withLine('retry: {maxAttempts: 11}'), /f:7: retry.maxAttempts: .* 1 to 10 \(got 11\)/],
  [withLine('timeout: 30'), /f:7: timeout: 30 has no unit/],
  [withLine('startAt: 2027-03-01'), /f:7: startAt: .* ambiguous/],
  [withLine('Handler: other'), /f:7: handler is given twice/],
  [withLine('payload: {zip: 01234}'), /f:7: 01234 would reach the handler as 1234/],
  [withLine('payload: [9007199254740993]'), /f:7: 9007199254740993 would reach/],
  [withLine('payload: .inf'), /f:7: .inf would reach/],
  [withLine('payload: !env HOME'), /f:7: not valid YAML/],
  [withLine('labels: {neverlost/set: other}'), /f:7: labels: .* not this file's set/],
  [withLine('payload: &self [*self]'), /nests deeper/],
  [withLine(`payload: ${'['.repeat(20_000)}${']'.repeat(20_000)}`), /f:\d+: /],
  [`${CLEAN}  - {id: nightly, every: 1h, handler: h}\n`, /f:7: id: nightly is already used at line 3/],
  [`${CLEAN}---\n${CLEAN}`, /f:7: a second document/],
  [CLEAN.replace(': billing', ':\u00a0billing'), /f:1: .*no-break space/],
  [`\`\`\`yaml\n${CLEAN}\`\`\`\n`, /f:1: .*Markdown fence/],
  [CLEAN.replace('  - id', '\t- id'), /f:3: .*Tabs/],
  ['// ours\n{\n  "schedules": []\n}\n', /f:1: a comment must start with #/],
  ['', /expected "schedules:"/],
  [Buffer.from(withLine('description: café'), 'latin1'), /save the file as UTF-8/],
  [Buffer.from(CLEAN, 'utf16le'), /save the file as UTF-8/],
])('refuses a bad file with its line and the cause (%#)', (text, message) => {
  expect(errorsOf(text)).toMatch(message);
});

test('refuses a --set that is not the set of the file', () => {
  expect(errorsOf(CLEAN, 'other')).toContain('f:1: set: is billing here, but --set says other');
});

test('names every bad schedule at once', () => {
  const errors = errorsOf(`${withLine('overlap: never')}  - {id: b, every: 0s, handler: h}\n`);
  expect(errors).toMatch(/2 errors.*\nf:7: overlap: .*\nf:8: every: /);
});

test('shares one anchor among hundreds of schedules, but refuses aliases that multiply', () => {
  const many = Array.from({ length: 300 }, (_, n) => `  - {id: s${n}, <<: *base}\n`).join('');
  expect(read(`x-base: &base {every: 1h, handler: h}\nschedules:\n${many}`).entries).toHaveLength(300);

  const levels = Array.from({ length: 40 }, (_, n) => `x-${n + 1}: &a${n + 1} [*a${n}, *a${n}]\n`).join('');
  expect(errorsOf(`x-0: &a0 x\n${levels}${withLine('payload: *a40')}`)).toContain('aliases multiply');
});
