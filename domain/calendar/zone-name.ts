import { closest, distance } from 'fastest-levenshtein';
import { tz } from 'moment-timezone';
import { z } from 'zod';

const MAX_LENGTH = 64;
const EXAMPLES = '"America/New_York" or "UTC"';

const ZONE_NAMES = tz.names().filter((name) => name === 'UTC' || name.includes('/'));
const BY_LOWER_CASE = new Map(ZONE_NAMES.map((name) => [name.toLowerCase(), name]));

/** What people mean by an abbreviation or an old one-word name. The likeliest zone comes first. */
const MEANINGS: Record<string, string> = {
  UTC: 'gmt gmt0 z zulu ut uct universal greenwich',
  'America/New_York': 'est edt et est5edt eastern',
  'America/Chicago': 'cst cdt ct cst6cdt central',
  'America/Denver': 'mst mdt mt mst7mdt mountain navajo',
  'America/Phoenix': 'mst',
  'America/Los_Angeles': 'pst pdt pt pst8pdt pacific',
  'America/Anchorage': 'akst akdt',
  'America/Halifax': 'ast adt',
  'America/Havana': 'cuba',
  'America/Sao_Paulo': 'brt',
  'Pacific/Honolulu': 'hst',
  'Europe/London': 'gmt bst gb gb-eire uk',
  'Europe/Lisbon': 'wet west portugal',
  'Europe/Paris': 'cet cest met',
  'Europe/Berlin': 'cet cest met',
  'Europe/Warsaw': 'poland',
  'Europe/Athens': 'eet eest',
  'Europe/Istanbul': 'turkey',
  'Europe/Moscow': 'msk w-su',
  'Asia/Kolkata': 'ist india',
  'Asia/Jerusalem': 'ist israel',
  'Europe/Dublin': 'ist eire',
  'Asia/Tehran': 'iran',
  'Asia/Shanghai': 'cst prc china',
  'Asia/Singapore': 'sgt',
  'Asia/Hong_Kong': 'hkt',
  'Asia/Tokyo': 'jst japan',
  'Asia/Seoul': 'kst rok',
  'Africa/Cairo': 'egypt',
  'Africa/Johannesburg': 'sast',
  'Australia/Sydney': 'aest aedt',
  'Australia/Perth': 'awst',
  'Pacific/Auckland': 'nz nzst nzdt',
};

function lettersOf(text: string): string {
  return text
    .normalize('NFD')
    .toLowerCase()
    .replace(/[^a-z\d/]/g, '');
}

/** Whole names and bare places, without case, accents or separators. */
const BY_LETTERS = new Map(
  ZONE_NAMES.flatMap((name) => [name, name.replace(/.*\//, '')].map((key) => [lettersOf(key), name])),
);

function suggestionsFor(text: string): string[] {
  const word = text.toLowerCase().replace(/ (standard |daylight )?time$/, '');
  const meant = Object.keys(MEANINGS).filter((name) => MEANINGS[name]?.split(' ').includes(word));
  if (meant.length > 0) return meant;
  const spellings = [lettersOf(text), lettersOf(text.replace(/.*\//, ''))];
  const known = spellings.find((letters) => BY_LETTERS.has(letters));
  for (const letters of known ? [known] : spellings) {
    const nearest = closest(letters, [...BY_LETTERS.keys()]);
    if (distance(letters, nearest) <= Math.min(4, Math.round(letters.length / 4)))
      return [BY_LETTERS.get(nearest)!];
  }
  return [];
}

function whyRefused(text: string): string {
  if (/^(utc|gmt)?\s*[+\-−]?\d[\d:.]*$/i.test(text)) {
    return `is an offset, which follows no clock change: write a zone such as ${EXAMPLES}`;
  }
  if (/^(local|localtime|system)$/i.test(text)) {
    return `depends on the machine: write a zone such as ${EXAMPLES}`;
  }
  const suggestions = suggestionsFor(text).map((name) => `"${name}"`);
  return suggestions.length > 0
    ? `is not an IANA Area/Place zone: did you mean ${suggestions.join(' or ')}?`
    : `is not an IANA Area/Place zone such as ${EXAMPLES}`;
}

/** `UTC` or an `Area/Place` name in any letter case in; its proper case out. */
export const timezoneSchema = z
  .string({ error: `must be an IANA zone such as ${EXAMPLES}` })
  .trim()
  .max(MAX_LENGTH, { error: `must be an IANA zone of at most ${MAX_LENGTH} characters`, abort: true })
  .check((payload) => {
    const input = payload.value;
    const name = BY_LOWER_CASE.get(input.toLowerCase());
    if (name) payload.value = name;
    else
      payload.issues.push({
        code: 'custom',
        message: `${JSON.stringify(input)} ${whyRefused(input)}`,
        input,
      });
  });
