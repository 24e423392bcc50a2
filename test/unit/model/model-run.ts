import { passage } from '../../../domain/hand-off';
import type { Observed } from '../../support/violations';
import type { RunEnd, RunInput } from '../../../domain/run/input';
import type { Reason } from '../../../domain/run/run';
import type { RunMessage, Sighting } from '../../../domain/schedule/plan';

/** A run as workflows/run-attempts.ts takes it through, with all its attempts as one stretch of work. */
export class ModelRun {
  end?: RunEnd;
  reason?: Reason;
  startedAt?: number;
  open?: Observed['open'];
  /** Its schedule is told of its end: as its parent, or by signal once the run has been asked. */
  watched = true;
  reportsEnd = false;
  /** Its schedule heard of its cancel while it was staged, so it does not count for `maxRuns`. */
  uncounted = false;
  /** Its workflow tasks fail, and a look does not show that it has news. */
  stuck = false;
  private inbox: RunMessage[] = [];
  private readAt = 0;
  private doneAt = Infinity;
  private released = false;
  /** Set while it obeys a withdrawal, which ends once the gateway has turned its delivery back. */
  private withdrawnAt = Infinity;

  constructor(
    readonly id: string,
    readonly input: RunInput,
    private readonly workMs: number,
    private readonly outcome: 'SUCCEEDED' | 'FAILED',
    private readonly turnBackMs: number,
  ) {}

  send(message: RunMessage, readAt: number): void {
    if (this.inbox.length === 0) this.readAt = readAt;
    this.inbox.push(message);
  }

  terminate(now: number): void {
    this.reason = 'terminated';
    this.reportsEnd = false;
    this.end = { state: 'CANCELED', endedAt: now };
  }

  /** The run's own workflow task. */
  think(now: number): void {
    if (this.inbox.length > 0) {
      if (now < this.readAt) return;
      for (const message of this.inbox.splice(0)) this.read(message, now);
    }
    if (this.startedAt !== undefined) {
      if (now >= this.doneAt) this.end = { state: this.reason ? 'CANCELED' : this.outcome, endedAt: now };
    } else if (this.reason || now >= this.withdrawnAt) {
      this.end = { state: this.reason ? 'CANCELED' : 'WITHDRAWN', endedAt: now };
    }
  }

  private read(message: RunMessage, now: number): void {
    if (message.type === 'reportEnd') this.reportsEnd = true;
    else if (message.type === 'go') [this.released, this.withdrawnAt] = [true, Infinity];
    else if (message.type === 'withdraw') {
      const obeys = !this.released && this.startedAt === undefined && now < (message.beforeAt ?? Infinity);
      if (obeys) this.withdrawnAt = Math.min(this.withdrawnAt, now + this.turnBackMs);
    } else {
      this.reason ??= message.reason;
      if (this.startedAt !== undefined) this.doneAt = Math.min(this.doneAt, now + this.workMs / 4);
      this.doneAt = Math.ceil(this.doneAt);
    }
  }

  private passageAt(now: number) {
    const { identity, expiresAt, held } = this.input;
    if (this.startedAt !== undefined || this.withdrawnAt < Infinity || (held && !this.released))
      return undefined;
    return passage({ opensAt: identity.dueAt, closesAt: this.released ? undefined : expiresAt }, now);
  }

  /** A worker polls. Only the gate keeps the run from it. */
  offer(now: number): void {
    if (this.passageAt(now) !== 'open') return;
    this.startedAt = now;
    this.doneAt = now + this.workMs;
  }

  /** The next instant at which `think` or `offer` would do something, given when each can next happen. */
  nextAt(thinksAt: number, offeredAt: number): number {
    const thoughtAt = Math.max(
      thinksAt,
      this.inbox.length > 0 ? this.readAt : Math.min(this.doneAt, this.withdrawnAt),
    );
    const takenAt = Math.max(offeredAt, this.input.identity.dueAt);
    return this.passageAt(takenAt) === 'open' ? Math.min(thoughtAt, takenAt) : thoughtAt;
  }

  sighting(now: number): Sighting {
    if (this.end) return { ended: this.end };
    const started = this.startedAt !== undefined;
    const isHeld = started && now < this.doneAt;
    const unsettled =
      !this.stuck && !isHeld && (started || this.inbox.length > 0 || this.withdrawnAt < Infinity);
    return { started: isHeld, committed: false, unsettled };
  }

  entry(): Observed {
    const { id, end, reason, startedAt, open } = this;
    const { trigger, scheduledAt, dueAt, covers } = this.input.identity;
    const state = (end?.state ?? 'QUEUED') as Observed['state'];
    return { id, trigger, scheduledAt, dueAt, covers, state, reason, endedAt: end?.endedAt, startedAt, open };
  }
}
