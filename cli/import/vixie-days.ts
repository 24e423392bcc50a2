import { LONGEST_MONTHS } from '../../domain/calendar/cron-expression';
import { DAY_OF_MONTH, DAY_OF_WEEK, MONTH, parseField } from '../../domain/calendar/cron-field';
import { NotImportable } from './report';

export interface DayFields {
  day: string;
  month: string;
  weekday: string;
}

const WEEKS = ['#1', '#2', '#3', '#4', '#5', 'L'];

/** The weeks that hold exactly these dates in each of these months, leap year or not, if there are any. */
function weeksHolding(dates: number[], months: number[]): string[] | undefined {
  const lengths = months.flatMap((month) => (month === 2 ? [28, 29] : LONGEST_MONTHS[month - 1]!));
  const days = lengths.flatMap((length) =>
    Array.from({ length }, (_, index) => ({
      isWanted: dates.includes(index + 1),
      weeks: [`#${Math.floor(index / 7) + 1}`, ...(index + 7 >= length ? ['L'] : [])],
    })),
  );
  const whole = WEEKS.filter((week) => days.every((day) => day.isWanted || !day.weeks.includes(week)));
  const needed = days
    .filter((day) => day.isWanted)
    .map((day) => day.weeks.findLast((week) => whole.includes(week)));
  return needed.includes(undefined) ? undefined : WEEKS.filter((week) => needed.includes(week));
}

/**
 * Day fields that match the days on which Vixie cron fires. There, both day fields apply if either starts
 * with `*`. Here they do only if either is `*`, so "this date and that weekday" must be said with `#` or `L`.
 */
export function sameDaysAsVixie(fields: DayFields, bothApply: boolean): DayFields {
  const day = parseField(DAY_OF_MONTH, fields.day);
  const weekday = parseField(DAY_OF_WEEK, fields.weekday);
  const bothApplyHere = day.text === '*' || weekday.text === '*';
  if (bothApply === bothApplyHere) return fields;
  if (!bothApply) return { ...fields, day: '*', weekday: '*' };
  if (day.values.length === 31) return { ...fields, day: '*' };
  if (weekday.values.length === 7) return { ...fields, weekday: '*' };

  const isPlain = day.relative.length + weekday.relative.length === 0;
  const weeks = isPlain && weeksHolding(day.values, parseField(MONTH, fields.month).values);
  if (!weeks) {
    throw new NotImportable(
      `cron fires this only when day ${fields.day} and weekday ${fields.weekday} both match, as one starts with *. ` +
        'No expression here says that: schedule the weekdays, and check the date in the command',
    );
  }
  if (weeks.length === 0) throw new NotImportable(`can never fire: month ${fields.month} has no such day`);
  const items = weekday.values.flatMap((value) => weeks.map((week) => `${value}${week}`));
  return { ...fields, day: '*', weekday: items.join(',') };
}
