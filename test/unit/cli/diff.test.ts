import fc from 'fast-check';
import { diffLines, reportOf } from '../../../cli/apply/diff';
import { leftOver, stepFor } from '../../../cli/apply/plan';
import { readScheduleFile } from '../../../cli/apply/read-file';
import { exportedFile, yamlOf } from '../../../cli/apply/write-file';
import { printable, textOf } from '../../../cli/terminal/output';
import { localTime } from '../../../cli/terminal/time';
import type { Schedule } from '../../../domain/api/schedule';
import { scheduleBodySchema } from '../../../domain/schedule-definition';

const NOW = Date.parse('2027-03-12T12:00:00Z');
const NIGHTLY = { cron: '0 1 * * *', timezone: 'America/New_York', handler: 'settle' };

const entry = (fields: object, id = 'a') => ({ id, body: scheduleBodySchema.parse(fields) });
const stored = (fields: object, state: object = {}) =>
  ({
    id: 'a',
    status: 'ACTIVE',
    nextFireAt: '2027-03-13T06:00:00.000Z',
    ...entry(fields).body,
    ...state,
  }) as Schedule;

test('finds no change in defaults written out, letter case or the order of keys', () => {
  const written = { ...NIGHTLY, overlap: 'forbid', retry: { maxAttempts: 3 }, payload: [{ b: 2, a: 1 }] };
  expect(stepFor(entry(written), stored({ ...NIGHTLY, payload: [{ a: 1, b: 2 }] }))).toBeUndefined();
});

test('shows each changed field, and the next fires before and after in their zone', () => {
  const step = stepFor(
    entry({ ...NIGHTLY, cron: '30 2 * * *', retry: { maxAttempts: 5 } }),
    stored(NIGHTLY),
  )!;
  expect(diffLines(step, NOW).map((line) => [line].flat().map(textOf).join(''))).toEqual([
    '~ a',
    '    cron: "0 1 * * *" → "30 2 * * *"',
    '    retry.maxAttempts: 3 → 5',
    '    next before: Sat 2027-03-13 01:00:00 EST, Sun 2027-03-14 01:00:00 EST, Mon 2027-03-15 01:00:00 EDT',
    '    next after:  Sat 2027-03-13 02:30:00 EST, Sun 2027-03-14 03:00:00 EDT, Mon 2027-03-15 02:30:00 EDT',
  ]);
});

test("an interval keeps its grid unless the interval's length changes", () => {
  const current = stored({ every: '1h', handler: 'h' }, { nextFireAt: '2027-03-12T12:20:00.000Z' });
  const firstAfter = (fields: object) => reportOf(stepFor(entry(fields), current)!, NOW).nextFires.after[0];
  expect(firstAfter({ every: '60m', handler: 'other' })).toBe('2027-03-12T12:20:00.000Z');
  expect(firstAfter({ every: '2h', handler: 'h' })).toBe('2027-03-12T14:00:00.000Z');
});

test('a pause is a change only if the file says paused', () => {
  const paused = stored(NIGHTLY, { status: 'PAUSED' });
  expect(stepFor(entry(NIGHTLY), paused)).toBeUndefined();
  expect(stepFor(entry({ ...NIGHTLY, paused: false }), paused)).toMatchObject({
    fields: [{ field: 'paused', before: true, after: false }],
  });
});

test('a file with no set leaves a schedule in its set', () => {
  const labels = { 'neverlost/set': 'billing' };
  expect(stepFor(entry({ ...NIGHTLY, queue: 'q' }), stored({ ...NIGHTLY, labels }))?.body?.labels).toEqual(
    labels,
  );
});

test('only schedules of the very same set are left over', () => {
  const of = (id: string, set?: string) =>
    stored({ ...NIGHTLY, labels: set && { 'neverlost/set': set } }, { id });
  const all = [of('kept', 'x'), of('gone', 'x'), of('other', 'X'), of('by-hand')];
  expect(leftOver([entry(NIGHTLY, 'kept')], all, 'x').map(({ id }) => id)).toEqual(['gone']);
});

test('whatever is stored, its export reads back as no change', () => {
  const traps = [
    'no',
    '007',
    '1.10',
    '2027-01-01',
    '*/5',
    '<<',
    '~',
    '',
    ' a',
    'a\nb\n',
    '\u009b2J',
    '\u202e',
    '\ufeffa',
  ];
  const text = fc.oneof(fc.constantFrom(...traps), fc.string({ unit: 'grapheme', maxLength: 8 }));
  const fields = fc.record(
    {
      description: text,
      labels: fc.dictionary(fc.constantFrom('no', '1', 'a/b'), text),
      payload: fc.oneof(
        fc.jsonValue(),
        fc.dictionary(text, text),
        fc.double({ noNaN: true, noDefaultInfinity: true }),
      ),
      overlap: fc.constantFrom('FORBID', 'QUEUE'),
      misfire: fc.record(
        { policy: fc.constantFrom('RUN_ONCE', 'RUN_ALL', 'SKIP'), window: fc.constant('1h') },
        { requiredKeys: [] },
      ),
      retry: fc.record({ maxAttempts: fc.integer({ min: 1, max: 10 }) }),
    },
    { requiredKeys: [] },
  );
  fc.assert(
    fc.property(fields, fc.constantFrom('ACTIVE', 'PAUSED'), (given, status) => {
      const schedule = stored(JSON.parse(JSON.stringify({ ...NIGHTLY, ...given })), { status });
      const file = exportedFile([schedule]);
      for (const written of [yamlOf(file), JSON.stringify(file)]) {
        const printed = written.split('\n').map(printable).join('\n');
        const { entries, warnings } = readScheduleFile({
          name: 'f',
          bytes: Buffer.from(printed),
          text: printed,
        });
        expect([stepFor(entries[0]!, schedule), warnings]).toEqual([undefined, []]);
      }
    }),
    { seed: 7, numRuns: 200 },
  );
});

test('times come from the pinned tz data, by which Vancouver no longer falls back', () => {
  expect(localTime('2027-01-15T20:00:00Z', 'America/Vancouver')).toContain('Fri 2027-01-15 13:00:00');
});
