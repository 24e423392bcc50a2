import { FIVE_FIELDS, HOUR, parseField, stepLimit } from '../../domain/calendar/cron-field';
import type { Timing } from '../../domain/calendar/timing';
import { zoneOf } from '../../domain/calendar/zone';

/** Other crons take a step longer than its field, such as 90 minutes, and match only where it starts. */
export function withoutLongSteps(fields: string[], note: (message: string) => void): string[] {
  return fields.map((field, index) => {
    const rule = FIVE_FIELDS[index]!;
    const items = field.split(',').map((item) => {
      const [, from = '', step] = /^([*?]|\w+)(?:-\w+)?\/(\d+)$/.exec(item) ?? [];
      if (step === undefined || Number(step) <= stepLimit(rule)) return item;
      const only = /[*?]/.test(from) ? `${rule.min}` : from;
      note(
        `the step in ${item} is longer than its field, so it matches only ${rule.label} ${only}, as before`,
      );
      return only;
    });
    return items.join(',');
  });
}

/** From here on, every zone either keeps one offset or follows a yearly rule. */
const FAR_FUTURE_AT = Date.UTC(2100, 0, 1);

/**
 * The settings that repeat what another scheduler does when the clock changes, but for those that are the
 * default. One that `follows` the clock never fires in a gap and fires twice in a repeat; one that `corrects`
 * for it fires once in each.
 */
export function clockChangeSettings(
  hour: string,
  timezone: string,
  habit: 'follows' | 'corrects',
): Pick<Timing, 'dstGap' | 'dstRepeat'> {
  if (zoneOf(timezone).periodAt(FAR_FUTURE_AT).endAt === Infinity) return {};
  const isRhythm = parseField(HOUR, hour).values.length === 24;
  if (habit === 'corrects') return isRhythm ? { dstRepeat: 'first' } : {};
  return isRhythm ? { dstGap: 'skip' } : { dstGap: 'skip', dstRepeat: 'both' };
}
