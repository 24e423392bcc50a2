import { durationMs, durationSchema } from '../../../domain/duration';
import { instantSchema } from '../../../domain/instant';

const duration = durationSchema({ min: '500ms', max: '30d' });

test.each([
  ['500ms', 500],
  [' 30s ', 30_000],
  ['1h30m', 5_400_000],
  ['1H 30M', 5_400_000],
  ['1.5h', 5_400_000],
  ['1 hour and 30 minutes', 5_400_000],
  ['30 Minutes', 1_800_000],
  ['30d', 2_592_000_000],
  ['PT30M', 1_800_000],
  ['p1dt0.5s', 86_400_500],
  ['P2W', 1_209_600_000],
  ['P0Y0M1DT0H0M0S', 86_400_000],
  ['PT1,5S', 1500],
])('duration %j is kept as written and lasts %i ms', (text, ms) => {
  expect(duration.parse(text)).toBe(text.trim());
  expect(durationMs(text)).toBe(ms);
});

test.each([
  [30, 'write "30s" for seconds or "30m" for minutes'],
  ['30', 'write "30s" for seconds or "30m" for minutes'],
  ['1 month', 'is ambiguous'],
  ['2y', 'is ambiguous'],
  ['P1M', 'is ambiguous'],
  ['P1Y2D', 'is ambiguous'],
  ['1M', 'could be minutes or months'],
  ['499ms', 'is outside 500ms to 30d'],
  ['30d1ms', 'is outside 500ms to 30d'],
  ...['', 'P', 'PT', '-5s', '1h30', '1m30m', '1,500s', '1e3s', '00:30', 'soon'].map((text) => [
    text,
    'is not a duration such as',
  ]),
  ['1'.repeat(65), 'at most 64 characters'],
  [null, 'must be a duration'],
])('duration %j is refused: %s', (input, message) => {
  expect(duration.safeParse(input).error?.issues).toMatchObject([
    { message: expect.stringContaining(message) },
  ]);
});

test.each([
  ['2027-03-01T09:00:00Z', '2027-03-01T09:00:00.000Z'],
  ['2027-03-01t09:00:00.5z', '2027-03-01T09:00:00.500Z'],
  ['2027-03-01 09:00:00-05:00', '2027-03-01T14:00:00.000Z'],
  [' 2027-03-01T09:00+0530 ', '2027-03-01T03:30:00.000Z'],
  ['2028-02-29T00:00:00.123456789+00:00', '2028-02-29T00:00:00.123Z'],
])('instant %j is %s', (text, instant) => {
  expect(instantSchema.parse(text)).toBe(instant);
});

test.each([
  ['2027-03-01T09:00:00', 'ambiguous without Z or an offset'],
  ['2027-03-01', 'ambiguous without Z or an offset'],
  ['2027-02-30T09:00:00Z', 'does not exist'],
  ['2027-03-01T25:00:00Z', 'does not exist'],
  ['2027-03-01T09:00:00+25:00', 'is not an RFC 3339 instant'],
  ['2027-03-01T09:00:00 01:00', 'write + as %2B'],
  ['03/01/2027 09:00Z', 'is not an RFC 3339 instant'],
  ['9999-12-31T23:00:00-05:00', 'outside the years 0000 to 9999'],
  [1803891600, 'must be an RFC 3339 instant'],
])('instant %j is refused: %s', (input, message) => {
  expect(instantSchema.safeParse(input).error?.issues).toMatchObject([
    { message: expect.stringContaining(message) },
  ]);
});
