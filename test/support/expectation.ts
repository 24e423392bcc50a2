import { calendarOf } from '../../domain/calendar/calendar';
import { type Timing, timingOf } from '../../domain/calendar/timing';
import type { Definition } from '../../domain/schedule-definition';
import type { Change } from '../../domain/schedule/command';
import type { Period } from '../../domain/schedule/state';

/** When one incarnation of a schedule was due to fire, by the contract and its answered commands alone. */
export class Expectation {
  readonly periods: Period[] = [];
  /** While paused: the spans of replaced timings, which a resume may yet catch up. */
  paused?: Period[];
  private timing: Timing;
  private originAt: number;
  private afterAt: number;
  private admittedAtPause = 0;

  /** `admitted` gives the instants of the runs that count for `maxRuns`, in order. */
  constructor(
    public definition: Definition,
    createdAt: number,
    private readonly admitted: () => number[],
  ) {
    this.timing = timingOf(definition);
    this.originAt = this.afterAt = createdAt;
  }

  apply(change: Change, at: number): void {
    if (change.type === 'put') this.edit(change.definition, at);
    const paused = change.type === 'put' ? change.paused : change.type !== 'resume';
    if (paused === true && !this.paused) {
      this.owe(this.close(at));
      this.paused = [];
      this.admittedAtPause = this.admitted().length;
    } else if (paused === false && this.paused) {
      const byDefault = this.definition.misfire.policy === 'RUN_ALL';
      if ((change.type === 'resume' ? change.catchUp : undefined) ?? byDefault)
        this.paused.forEach((period) => this.owe(period));
      else this.afterAt = at;
      this.paused = undefined;
    }
  }

  private edit(definition: Definition, at: number): void {
    if (definition === this.definition) return;
    const [old, timing] = [this.timing, timingOf(definition)];
    this.definition = definition;
    if (JSON.stringify(old) === JSON.stringify(timing)) return;
    const period = this.close(at);
    if (!this.paused) this.owe(period);
    else if (old.anchor !== 'completion' && this.admittedAtPause < (old.maxRuns ?? Infinity))
      this.paused.push(period);
    const keepsGrid = (['every', 'anchor', 'startAt'] as const).every(
      (field) => old[field] === timing[field],
    );
    if (!keepsGrid) this.originAt = at;
    this.timing = timing;
  }

  private close(throughAt: number): Period {
    const { timing, originAt, afterAt } = this;
    this.afterAt = throughAt;
    return { timing, originAt, afterAt, throughAt };
  }

  /** The period ends with the last run that `maxRuns` allows. */
  private owe(period: Period): void {
    const { maxRuns } = this.timing;
    const lastAt = maxRuns === undefined ? undefined : this.admitted()[maxRuns - 1];
    const throughAt = Math.min(period.throughAt, lastAt ?? Infinity);
    if (throughAt > period.afterAt) this.periods.push({ ...period, throughAt });
  }
}

export function instantsOf(timing: Timing, originAt: number, firstAt: number, count: number): number[] {
  const calendar = calendarOf(timing, originAt);
  const instants = [firstAt];
  while (instants.length < count) instants.push(calendar.next(instants.at(-1)!)!);
  return instants;
}
