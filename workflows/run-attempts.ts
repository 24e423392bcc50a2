import { CancellationScope, condition, upsertMemo, workflowInfo } from '@temporalio/workflow';
import { backoffMs } from '../domain/backoff';
import type { Report } from '../domain/hand-off';
import type { RunInput, RunProgress, Verdict } from '../domain/run/input';
import type { Reason } from '../domain/run/run';
import { deliver, type Outcome } from './run-delivery';

const MAX_REDELIVERIES = 2;
/** A schedule that has not answered by then has been terminated, and late is better than lost. */
const MAX_WAIT_FOR_SCHEDULE_MS = 86_400_000;

export type Ending = Verdict | 'withdrawn';

/** Takes a run from its start to its ending: the wait for its instant, its deliveries, and the backoff between them. */
export class RunAttempts {
  readonly progress: RunProgress = { attempts: [] };
  private cancelReason?: Reason;
  private withdrawing = false;
  private released = false;
  private delivery?: CancellationScope;
  private deliveries = 0;
  private redeliveries = 0;

  constructor(private readonly input: RunInput) {}

  get isDelivering(): boolean {
    return this.delivery !== undefined;
  }

  /** A worker may have had it, so it can no longer be withdrawn and no longer expires. */
  get isCommitted(): boolean {
    return this.progress.queuedAt !== undefined;
  }

  cancel(reason: Reason): void {
    this.cancelReason ??= reason;
    this.delivery?.cancel();
  }

  withdraw(): void {
    if (this.isCommitted || this.released) return;
    this.withdrawing = true;
    this.delivery?.cancel();
  }

  release(): void {
    this.released = true;
    this.withdrawing = false;
  }

  async run(): Promise<Ending> {
    const { input, progress } = this;
    if (input.held) await condition(() => this.released || this.mustStop());
    await this.waitUntil(input.enqueueAt);
    for (let attempt = 1; ; attempt += 1) {
      const outcome = await this.attempt(attempt);
      if (!('report' in outcome)) return outcome.ending;
      const { kind, report } = outcome;
      if (kind === 'succeeded') return { state: 'SUCCEEDED' };
      // After a cancel the run ends as its worker reports. With no word from the worker, the cancel stands.
      if (this.cancelReason && kind !== 'failed') return { state: 'CANCELED', reason: this.cancelReason };
      const isLast = attempt >= input.template.backoff.maxAttempts;
      if (isLast || report.nonRetryable || this.cancelReason) return { state: 'FAILED' };

      progress.nextAttemptAt = Date.now() + backoffMs(input.template.backoff, attempt, Math.random());
      upsertMemo({ progress });
      await this.waitUntil(progress.nextAttemptAt);
    }
  }

  private mustStop(): boolean {
    return this.cancelReason !== undefined || this.withdrawing;
  }

  private async waitUntil(at: number): Promise<void> {
    if (at > Date.now() && !this.mustStop()) await condition(() => this.mustStop(), at - Date.now());
  }

  /** Delivers one attempt until a worker has had it, or until there is a reason to stop. */
  private async attempt(number: number): Promise<{ ending: Ending } | Extract<Outcome, { report: Report }>> {
    const { identity, expiresAt, untimed } = this.input;
    for (let deliveries = 1; ;) {
      if (this.cancelReason) return { ending: { state: 'CANCELED', reason: this.cancelReason } };
      if (this.withdrawing) return { ending: 'withdrawn' };
      const closesAt = this.isCommitted || this.released ? undefined : expiresAt;
      if (Date.now() >= (closesAt ?? Infinity)) {
        if (identity.trigger === 'JOB') return { ending: { state: 'MISSED', reason: 'expired' } };
        await this.awaitSchedule();
        continue;
      }

      const handOff = { attempt: number, gate: { opensAt: identity.dueAt, closesAt }, untimed };
      this.delivery = new CancellationScope();
      const outcome = await this.delivery.run(() => deliver(this.input, handOff, (this.deliveries += 1)));
      this.delivery = undefined;
      if (outcome.kind === 'undelivered' || outcome.kind === 'expired') continue;
      // A schedule may have seen a returned delivery as taken. A job has no such witness, and can still expire.
      if (outcome.kind === 'returned' && identity.trigger === 'JOB') continue;

      // A withdrawal that crossed with a worker's take has failed, and has not cancelled the attempt.
      this.commit();
      if ('report' in outcome) {
        this.record(number, outcome.report, deliveries);
        const isCrossed = outcome.kind === 'canceled' && !this.cancelReason;
        const isRedelivered =
          outcome.kind === 'lost' && !this.cancelReason && this.redeliveries < MAX_REDELIVERIES;
        if (!isCrossed && !isRedelivered) return outcome;
        this.redeliveries += Number(isRedelivered);
        deliveries += 1;
      }
      upsertMemo({ progress: this.progress });
    }
  }

  /** A staged run that is past its expiry. Only its schedule can say what becomes of the fire. */
  private async awaitSchedule(): Promise<void> {
    if (await condition(() => this.released || this.mustStop(), MAX_WAIT_FOR_SCHEDULE_MS)) return;
    this.commit();
    upsertMemo({ progress: this.progress });
  }

  private commit(): void {
    this.withdrawing = false;
    this.progress.queuedAt ??= Math.max(this.input.identity.dueAt, workflowInfo().runStartTime.getTime());
  }

  private record(
    number: number,
    { startedAt, endedAt, worker, error, note }: Report,
    deliveries: number,
  ): void {
    const earlier = this.progress.attempts.filter((attempt) => attempt.number !== number);
    const attempt = {
      number,
      startedAt,
      endedAt,
      worker,
      error,
      deliveries: deliveries > 1 ? deliveries : undefined,
    };
    Object.assign(this.progress, { attempts: [...earlier, attempt], note, nextAttemptAt: undefined });
  }
}
