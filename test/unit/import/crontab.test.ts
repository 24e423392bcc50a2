import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { importCrontab } from '../../../cli/import/crontab';

const sample = readFileSync(`${__dirname}/sample.crontab`, 'utf8');
const read = (text: string, options = {}) => importCrontab(text, { timezone: 'europe/paris', ...options });
const idsOf = (lines: string[]) => read(lines.join('\n')).schedules.map(({ id }) => id);
const note = (line: number, text: string, skipped = false) => ({
  line,
  message: expect.stringContaining(text),
  skipped,
});

test('a crontab becomes schedules that overlap and do not retry, and notes for the rest', () => {
  const common = { handler: 'command', overlap: 'ALLOW', retry: { maxAttempts: 1 } };
  const settings = { env: { PATH: '/usr/local/bin:/usr/bin' }, shell: '/bin/bash' };
  expect(read(sample)).toStrictEqual({
    schedules: [
      {
        id: expect.stringMatching(/^backup\.sh-[\da-f]{8}$/),
        description: 'Nightly backup of the café',
        cron: '30 2 * * *',
        timezone: 'Europe/Paris',
        ...common,
        payload: {
          command: '/opt/bin/backup.sh --password s3cret > /var/log/backup-$(date +%F).log 2>&1',
          ...settings,
        },
      },
      {
        id: expect.stringMatching(/^manage\.py-clearsessions-[\da-f]{8}$/),
        cron: '*/15 9-17 * * Mon-Fri',
        timezone: 'Europe/Paris',
        dstGap: 'skip',
        dstRepeat: 'both',
        ...common,
        payload: { command: 'cd /srv/app && ./manage.py clearsessions', ...settings },
      },
      {
        id: expect.stringMatching(/^mail-[\da-f]{8}$/),
        cron: '0 0 * * 0',
        timezone: 'Asia/Tokyo',
        ...common,
        payload: { command: 'mail -s résumé ops', stdin: 'Hello,\n\nall is well\n', ...settings },
      },
    ],
    notes: [note(3, 'MAILTO'), note(9, '@reboot', true), note(12, 'the command ends at %')],
  });
});

test.each([
  ['a BOM', `\uFEFF${sample}`],
  ['CRLF', sample.replaceAll('\n', '\r\n')],
  ['spaces around lines', sample.replaceAll('\n', ' \t\n  ')],
  ['tabs between fields', sample.replace('*/15 9-17 * * Mon-Fri ', '*/15\t9-17 \t*\t*\tMon-Fri\t\t')],
  ['odd letter case', sample.replace('@weekly', '@WEEKLY').replace('Asia/Tokyo', 'asia/TOKYO')],
  ['no last line break', sample.trimEnd()],
])('%s changes nothing', (_, text) => {
  expect(read(text)).toEqual(read(sample));
});

test('a system crontab has a user column', () => {
  const text = '17 * * * * root cd / && run-parts --report /etc/cron.hourly\n@daily www-data php cron.php';
  expect(read(text, { system: true, handler: 'shell', queue: 'web-1' }).schedules).toMatchObject([
    { id: expect.stringMatching(/^run-parts-cron.hourly-/), payload: { user: 'root' } },
    { handler: 'shell', queue: 'web-1', payload: { user: 'www-data', command: 'php cron.php' } },
  ]);
  expect(read(text).notes).toEqual([note(1, 'pass --system')]);
  expect(read('@daily /bin/job now\n@daily root', { system: true }).notes).toEqual([
    note(1, 'drop --system', true),
    note(2, 'no command after its user', true),
  ]);
});

test.each([
  [String.raw`echo a\%b \n`, { command: String.raw`echo a%b \n` }],
  [String.raw`cat \\%in`, { command: String.raw`cat \\`, stdin: 'in\n' }],
  [String.raw`cat%100\%%`, { command: 'cat', stdin: '100%\n' }],
  ['A=1 job # why', { command: 'A=1 job # why' }],
])('the command %s is read as cron reads it', (command, payload) => {
  expect(read(`* * * * * ${command}`).schedules[0]?.payload).toEqual(payload);
});

test('variables hold from their line on', () => {
  const { schedules, notes } = read(
    "@daily a\nA=' $B '\nTZ=Asia/Tokyo\nRANDOM_DELAY=5\n@daily b\nCRON_TZ=EST\n@daily c\nCRON_TZ=\nA=\n@daily d",
  );
  expect(schedules.map(({ payload, timezone, spread }: any) => [payload.env, timezone, spread])).toEqual([
    [undefined, 'Europe/Paris', undefined],
    [{ A: ' $B ', TZ: 'Asia/Tokyo' }, 'Europe/Paris', '5m'],
    [{ A: '', TZ: 'Asia/Tokyo' }, 'Europe/Paris', '5m'],
  ]);
  expect(notes).toEqual([note(3, 'does not move fires'), note(7, 'CRON_TZ: "EST"', true)]);
});

test.each([
  ['0 25 * * * job', 'hour 25 is outside 0-23'],
  ['61 2 * * * job', 'minute 61 is outside 0-59'],
  ['0 0 30 2 * job', 'can never fire'],
  ['0 0 */2 * MON job', 'both match'],
  ['0 0 2 * * * job', 'sixth time field'],
  ['0 0 2 * * MON-FRI job', 'sixth time field'],
  ['0 2 * * *', 'no command'],
  ['0 2 * * /bin/job now', 'is not supported'],
  ['export A=1', 'neither NAME=value nor'],
  ['0~30 2 * * * job', 'is not supported'],
  ['@daily caf\uFFFD', 'save the file as UTF-8'],
  [`@daily ${'x'.repeat(70_000)}`, 'the limit is 65536'],
])('bad line %# is named, and the lines around it are kept', (line, message) => {
  const { schedules, notes } = read(`@daily before\n${line}\n@daily after`);
  expect(schedules).toHaveLength(2);
  expect(notes).toEqual([note(2, message, true)]);
});

test('an empty file is remarked on', () => {
  expect(read('# nothing\n')).toEqual({ schedules: [], notes: [note(1, 'nothing to import')] });
});

test('a UTF-16 file is named once', () => {
  const text = new TextDecoder().decode(Buffer.from(sample, 'utf16le'));
  expect(read(text)).toEqual({ schedules: [], notes: [note(1, 'UTF-8', true)] });
});

test.each([
  ['test -x /usr/sbin/anacron || { cd / && run-parts --report /etc/cron.daily; }', 'run-parts-cron.daily'],
  ['TOKEN=abc curl https://me:pw@example.com/ping', 'curl'],
  ['mysqldump --password=abc shop -p abc | gzip', 'mysqldump-shop'],
  ['~/bin/Réveil.sh 2>&1', 'reveil.sh'],
  ['备份', 'command'],
])('the id of %j starts with %s', (command, slug) => {
  expect(idsOf([`@daily ${command}`])[0]?.slice(0, -9)).toBe(slug);
});

test('ids are unique, and survive reordering and new lines', () => {
  const lines = ['@daily job', '@daily job', '@hourly job', '@daily job -x', '@daily b'];
  const ids = idsOf(lines);
  expect(new Set(ids).size).toBe(5);
  fc.assert(
    fc.property(fc.shuffledSubarray([...lines, 'A=1', '@weekly job'], { minLength: 7 }), (shuffled) => {
      expect(idsOf(shuffled)).toEqual(expect.arrayContaining(ids));
    }),
    { seed: 7, numRuns: 30 },
  );
});

test('any line gives a schedule or a note', () => {
  const word = fc.oneof(fc.constantFrom('*', '1', '*/2', '?', 'L', '@daily', '%', '1-7', '5#2'), fc.string());
  const property = fc.property(fc.array(word, { maxLength: 8, size: 'max' }), (words) => {
    const { schedules, notes } = read(`0 ${words.join(' ')}`);
    expect(schedules.length > 0).toBe(!notes.some(({ skipped }) => skipped));
  });
  fc.assert(property, { seed: 7, numRuns: 500 });
});
