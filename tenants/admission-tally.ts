import type { Client } from '@temporalio/client';
import { withinDeadline } from '../temporal-config/deadline';
import { aside, countExecutions, whereIn } from '../temporal-config/visibility';

/** Visibility is trusted to show a write once this long has passed. */
const LAG_MS = 20_000;
const REFRESH_MS = 10_000;
/** At the limit, an exact count this young is not made again. */
const EXACT_FOR_MS = 500;
const COUNT_TIMEOUT_MS = 30_000;
const IDS_PER_QUERY = 500;

/** What one quota counts. `gone` matches workflows that will never count again. */
export interface Counted {
  holding: string[];
  gone?: string[];
}

/** A workflow that this process has written to, and knows better than visibility does. */
interface Touch {
  holds: boolean;
  writes: number;
  at: number;
}

function takesRoom(touch: Touch | undefined): boolean {
  return touch !== undefined && (touch.holds || touch.writes > 0);
}

/**
 * One tenant's use of one quota: visibility's count, plus what this process has admitted of late.
 * That sum may count a workflow twice, but never misses one of this process. So below the limit a
 * claim costs no call, and only a claim that would be refused waits for an exact count.
 */
export class Tally {
  private readonly touches = new Map<string, Touch>();
  private touchedUse = 0;
  private otherUse = 0;
  private counting?: Promise<void>;
  private countedAt = -Infinity;
  private exactAt = -Infinity;
  private changedAt = -Infinity;

  constructor(
    private readonly client: Client,
    private readonly counted: Counted,
  ) {}

  /** Takes room for a write to `id`, if there is any. A claim that is granted must be ended by `settle`. */
  async claim(id: string, limit: number): Promise<boolean> {
    const fits = (): boolean => takesRoom(this.touches.get(id)) || this.otherUse + this.touchedUse < limit;
    if (limit !== Infinity && (this.countedAt === -Infinity || !fits())) await this.exactUse();
    // Nothing is awaited between the check and the taking, so a race cannot overshoot.
    if (!fits()) return false;
    this.touch(id, (touch) => (touch.writes += 1));
    return true;
  }

  /** Ends a claim. `holds` is whether the workflow counts now, or may. */
  settle(id: string, holds: boolean): void {
    this.touch(id, (touch) => (touch.writes -= 1));
    this.note(id, holds);
  }

  note(id: string, holds: boolean): void {
    this.touch(id, (touch) => (touch.holds = holds));
    this.changedAt = performance.now();
    // This learns of other replicas' writes and forgets old touches. If it fails, the next write tries again.
    if (this.changedAt - this.countedAt > REFRESH_MS) this.count(false).catch(() => undefined);
  }

  async exactUse(): Promise<number> {
    const wantedAt = Math.max(performance.now() - EXACT_FOR_MS, this.changedAt);
    while (this.exactAt < wantedAt) await this.count(true);
    return this.otherUse + this.touchedUse;
  }

  private touch(id: string, change: (touch: Touch) => void): void {
    const touch = this.touches.get(id) ?? { holds: false, writes: 0, at: 0 };
    this.forget(id);
    change(touch);
    touch.at = performance.now();
    this.touches.set(id, touch);
    this.touchedUse += Number(takesRoom(touch));
  }

  private forget(id: string): void {
    this.touchedUse -= Number(takesRoom(this.touches.get(id)));
    this.touches.delete(id);
  }

  private count(isExact: boolean): Promise<void> {
    this.counting ??= withinDeadline(this.client, COUNT_TIMEOUT_MS, () => this.recount(isExact)).finally(
      () => (this.counting = undefined),
    );
    return this.counting;
  }

  private async recount(isExact: boolean): Promise<void> {
    const startedAt = performance.now();
    const isOld = ({ writes, at }: Touch): boolean => writes === 0 && at < startedAt - LAG_MS;
    const recent = [...this.touches].filter(([, touch]) => !isOld(touch)).map(([id]) => id);
    this.otherUse = await (isExact
      ? this.countAllBut(recent)
      : countExecutions(this.client, this.counted.holding));
    for (const [id, touch] of this.touches) if (isOld(touch)) this.forget(id);
    this.countedAt = startedAt;
    if (isExact) this.exactAt = startedAt;
  }

  /** What is subtracted is counted first: a workflow that shows up meanwhile counts twice, never not at all. */
  private async countAllBut(ids: string[]): Promise<number> {
    const { holding, gone } = this.counted;
    const held = (some: string[]): string[] => some.filter((id) => this.touches.get(id)?.holds);
    const ended = gone ? await this.countAmong(gone, held(ids)) : 0;
    const shown = await this.countAmong(holding, held(ids.slice(0, -IDS_PER_QUERY)));
    const newest = ids.length > 0 ? [whereIn('WorkflowId', ids.slice(-IDS_PER_QUERY), 'NOT IN')] : [];
    return (await countExecutions(this.client, [...holding, ...newest])) - shown - ended;
  }

  private async countAmong(conditions: string[], ids: string[]): Promise<number> {
    let sum = 0;
    for (let start = 0; start < ids.length; start += IDS_PER_QUERY) {
      const among = whereIn('WorkflowId', ids.slice(start, start + IDS_PER_QUERY));
      sum += await countExecutions(this.client, [among, ...conditions.map(aside)]);
    }
    return sum;
  }
}
