import { CronExpressionParser } from 'cron-parser';

/** A cron expression that is refused. The message is for whoever wrote it. */
export class CronError extends Error {}

export interface FieldRule {
  key: 'second' | 'minute' | 'hour' | 'dayOfMonth' | 'month' | 'dayOfWeek';
  label: string;
  min: number;
  max: number;
  /** In order from `min`. The first three letters are enough. */
  names?: string[];
}

const MONTHS = 'JANUARY FEBRUARY MARCH APRIL MAY JUNE JULY AUGUST SEPTEMBER OCTOBER NOVEMBER DECEMBER';
const WEEKDAYS = 'SUNDAY MONDAY TUESDAY WEDNESDAY THURSDAY FRIDAY SATURDAY';

export const SECOND: FieldRule = { key: 'second', label: 'second', min: 0, max: 59 };
export const MINUTE: FieldRule = { key: 'minute', label: 'minute', min: 0, max: 59 };
export const HOUR: FieldRule = { key: 'hour', label: 'hour', min: 0, max: 23 };
export const DAY_OF_MONTH: FieldRule = { key: 'dayOfMonth', label: 'day of month', min: 1, max: 31 };
export const MONTH: FieldRule = { key: 'month', label: 'month', min: 1, max: 12, names: MONTHS.split(' ') };
export const DAY_OF_WEEK: FieldRule = {
  key: 'dayOfWeek',
  label: 'day of week',
  min: 0,
  max: 7,
  names: WEEKDAYS.split(' '),
};
export const FIVE_FIELDS = [MINUTE, HOUR, DAY_OF_MONTH, MONTH, DAY_OF_WEEK];

export interface Field {
  /** The field with numbers for names and `*` for `?`. */
  text: string;
  /** Ascending. Sunday is 0. */
  values: number[];
  /** Items that depend on the month: `L`, `5L` and `2#2`. */
  relative: string[];
}

const RANGE = /^(?:\*|(\d+|[A-Z]+)(?:-(\d+|[A-Z]+))?)(?:\/(\d+))?$/;

function unsupported(rule: FieldRule, item: string): CronError {
  const { label, min, max, names } = rule;
  const forms = [
    `${min}-${max}`,
    ...(names ? [`${names[0]?.slice(0, 3)}-${names.at(-1)?.slice(0, 3)}`] : []),
    ...(rule === DAY_OF_MONTH ? ['L'] : []),
    ...(rule === DAY_OF_WEEK ? ['5L', '2#2'] : []),
  ];
  return new CronError(
    `${label} ${JSON.stringify(item)} is not supported: write ${forms.join(', ')}, *, or lists, ranges and steps`,
  );
}

function numberOf(rule: FieldRule, word: string, item: string): number {
  if (/^\d+$/.test(word)) {
    if (Number(word) >= rule.min && Number(word) <= rule.max) return Number(word);
    throw new CronError(`${rule.label} ${word} is outside ${rule.min}-${rule.max}`);
  }
  const index = rule.names?.findIndex((name) => word.length >= 3 && name.startsWith(word)) ?? -1;
  if (index < 0) throw unsupported(rule, item);
  return rule.min + index;
}

export function stepLimit(rule: FieldRule): number {
  return rule === DAY_OF_WEEK ? 7 : rule.max - rule.min + 1;
}

function stepOf(rule: FieldRule, step: string | undefined): string {
  if (step === undefined) return '';
  const size = stepLimit(rule);
  if (Number(step) >= 1 && Number(step) <= size) return `/${Number(step)}`;
  const hint = Number(step) > size ? ': a step cannot span its field, so write an interval with "every"' : '';
  throw new CronError(`${rule.label} step ${step} is outside 1-${size}${hint}`);
}

function rangeItem(rule: FieldRule, item: string): string {
  const match = RANGE.exec(item);
  if (!match) throw unsupported(rule, item);
  const [, from, to, step] = match;
  if (from === undefined) return `*${stepOf(rule, step)}`.replace(/\/1$/, '');
  const first = numberOf(rule, from, item);
  if (to === undefined && step === undefined) return `${first}`;
  let last = to === undefined ? rule.max : numberOf(rule, to, item);
  if (rule === DAY_OF_WEEK && last === 0 && first > 0) last = 7;
  if (first > last) {
    const halves = `${first}-${rule.max},${rule.min}-${last}`;
    throw new CronError(`${rule.label} range ${from}-${to} runs backwards: write ${halves}`);
  }
  return `${first}-${last}${stepOf(rule, step)}`;
}

function relativeWeekday(item: string): string | undefined {
  const [, weekday, which = ''] = /^(\d+|[A-Z]{3,})(L|#\d+)$/.exec(item) ?? [];
  if (weekday === undefined) return undefined;
  if (!/^(L|#[1-5])$/.test(which)) throw new CronError(`day of week ${item} has a week outside #1-#5`);
  return `${numberOf(DAY_OF_WEEK, weekday, item) % 7}${which}`;
}

/** Checks one item of a list, and spells it with numbers. */
function cleanItem(rule: FieldRule, item: string): string {
  if (/^H(?![A-Z])/.test(item)) {
    throw new CronError(`H is not supported: write a fixed ${rule.label}, and set "spread" to even out load`);
  }
  if (item === '?') {
    if (rule === DAY_OF_MONTH || rule === DAY_OF_WEEK) return '*';
    throw new CronError(`? is allowed in the two day fields only: write * for any ${rule.label}`);
  }
  if (rule === DAY_OF_MONTH && item === 'L') return item;
  return (rule === DAY_OF_WEEK ? relativeWeekday(item) : undefined) ?? rangeItem(rule, item);
}

/** Items are expanded one at a time, because cron-parser refuses a list that names a value twice. */
function expand(rule: FieldRule, item: string): number[] {
  const expression = [SECOND, ...FIVE_FIELDS].map((other) => (other === rule ? item : other.min)).join(' ');
  const values: readonly (number | string)[] = CronExpressionParser.parse(expression, { tz: 'UTC' }).fields[
    rule.key
  ].values;
  return values.map((value) => (rule === DAY_OF_WEEK ? Number(value) % 7 : Number(value)));
}

export function parseField(rule: FieldRule, text: string): Field {
  const written = text.toUpperCase().split(',');
  if (written.includes('')) {
    throw new CronError(`${rule.label} ${JSON.stringify(text)} has an empty item: write a list like 1,2,3`);
  }
  const cleaned = [...new Set(written.map((item) => cleanItem(rule, item)))];
  const items = cleaned.includes('*') ? ['*'] : cleaned;
  const relative = items.filter((item) => /[L#]/.test(item));
  const values = items.filter((item) => !relative.includes(item)).flatMap((item) => expand(rule, item));
  return { text: items.join(','), values: [...new Set(values)].sort((a, b) => a - b), relative };
}
