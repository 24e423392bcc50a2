import { FixedOffsetZone, Zone, type ZoneOffsetFormat } from 'luxon';
import { tz, type MomentZone } from 'moment-timezone';
import { DAY_MS, MINUTE_MS, SECOND_MS } from '../duration';

/** The release of the tz database that every fire is computed from. Node's own copy is never used. */
export const TZ_VERSION: string = tz.dataVersion;

/**
 * The table ends in 2499. Dates and weekdays repeat every 400 years, and every zone follows a yearly rule
 * from 2090 on, so later instants are read from a whole number of cycles earlier.
 */
const CYCLE_MS = 146_097 * DAY_MS;
const TABLE_END_AT = Date.UTC(2495, 0, 1);

/** A stretch of time, `endAt` excluded, in which a zone's clock does not change. */
export interface Period {
  startAt: number;
  endAt: number;
  offsetMs: number;
  /** How far the clock jumped at `startAt`: forward over a gap, or (negative) back into a repeat. */
  jumpMs: number;
  abbreviation: string;
}

/** A luxon zone that takes its rules from the pinned table. */
export class TableZone extends Zone {
  readonly #name: string;
  readonly #periods: Period[];

  constructor({ name, untils, offsets, abbrs }: MomentZone) {
    super();
    const offsetsMs = offsets.map((minutesWest) => 0 - Math.round(minutesWest * 60) * SECOND_MS);
    this.#name = name;
    this.#periods = offsetsMs.map((offsetMs, index) => ({
      startAt: untils[index - 1] ?? -Infinity,
      endAt: untils[index] ?? Infinity,
      offsetMs,
      jumpMs: offsetMs - (offsetsMs[index - 1] ?? offsetMs),
      abbreviation: abbrs[index] ?? '',
    }));
  }

  periodAt(at: number): Period {
    if (at < TABLE_END_AT) return this.#listedPeriodAt(at);
    const shiftMs = (Math.floor((at - TABLE_END_AT) / CYCLE_MS) + 1) * CYCLE_MS;
    const period = this.#listedPeriodAt(at - shiftMs);
    if (period.endAt === Infinity) return period;
    return { ...period, startAt: period.startAt + shiftMs, endAt: period.endAt + shiftMs };
  }

  /** Each period that overlaps the range, `untilAt` excluded, in order. */
  *periodsIn(fromAt: number, untilAt: number): Generator<Period> {
    for (let at = fromAt; at < untilAt;) {
      const period = this.periodAt(at);
      yield period;
      at = period.endAt;
    }
  }

  #listedPeriodAt(at: number): Period {
    let low = 0;
    let high = this.#periods.length - 1;
    while (low < high) {
      const middle = (low + high) >> 1;
      if (at < this.#periods[middle]!.endAt) high = middle;
      else low = middle + 1;
    }
    return this.#periods[low]!;
  }

  override get type(): string {
    return 'table';
  }

  override get name(): string {
    return this.#name;
  }

  override get isUniversal(): boolean {
    return false;
  }

  override get isValid(): true {
    return true;
  }

  override offset(at: number): number {
    return this.periodAt(at).offsetMs / MINUTE_MS;
  }

  override offsetName(at: number): string {
    return this.periodAt(at).abbreviation;
  }

  override formatOffset(at: number, format: ZoneOffsetFormat): string {
    return FixedOffsetZone.instance(this.offset(at)).formatOffset(at, format);
  }

  override equals(other: Zone): boolean {
    return other instanceof TableZone && other.name === this.name;
  }
}

const zones = new Map<string, TableZone>();

/** The zone for a name that `timezoneSchema` has accepted. */
export function zoneOf(timezone: string): TableZone {
  let zone = zones.get(timezone);
  if (!zone) {
    const table = tz.zone(timezone);
    if (!table) throw new RangeError(`${JSON.stringify(timezone)} is not in tz database ${TZ_VERSION}`);
    zone = new TableZone(table);
    zones.set(timezone, zone);
  }
  return zone;
}

/** Minutes east of UTC: -300 for New York in winter. */
export function offsetMinutesAt(timezone: string, at: number): number {
  return zoneOf(timezone).offset(at);
}
