import { entryOfOwed } from '../../../domain/ledger/entry';
import { type Observed, violationsOf } from '../../support/violations';
import type { Change, Command, Reply } from '../../../domain/schedule/command';
import { versionOf } from '../../../domain/schedule/fires';
import type { Owed, ScheduleState } from '../../../domain/schedule/state';
import { activePeriods } from '../../../domain/schedule/timeline';
import { Expectation, instantsOf } from '../../support/expectation';
import type { ModelRun } from './model-run';
import { check, checkBounds, checkLiveness, objectionTo } from './step-rules';
import type { Step, World } from './world';

/** Watches every decision, keeps its own account of the schedule, and holds the two to the ledger. */
export class Witness {
  expectation?: Expectation;
  private runs: ModelRun[] = [];
  private accepted: string[] = [];
  private deletedOwed: number[] = [];

  constructor(private readonly world: World) {}

  see(step: Step): void {
    const { before, news, decision } = step;
    const { command } = news;
    const { reply, starts, state } = decision;
    const old = this.expectation?.definition;
    const wasPaused = !!this.expectation?.paused;
    const started = starts.map(({ id }) => this.world.runs.get(id)!);
    if (reply && !reply.refused && reply.created) this.runs = [];
    this.runs.push(...started);
    if (before.staged && state.canceledAt !== before.canceledAt && state.canceledAt !== null)
      this.world.runs.get(before.staged.id)!.uncounted = true;
    else if (before.staged && before.staged.id !== state.staged?.id) this.noteUnstaged(step);
    if (command && reply && !reply.refused) this.noteAnswer(command, reply, step);

    const definition = this.expectation?.definition ?? old;
    for (const { id, input } of started) {
      const objection = objectionTo(input, definition!, this.world);
      check(!objection || (old && !objectionTo(input, old, this.world)), `${id}: ${objection}`);
      const isPaused = wasPaused && !!this.expectation?.paused && !state.deleted;
      check(!isPaused || input.identity.trigger !== 'SCHEDULE', `${id} starts during a pause`);
    }
    this.noteOpened(step, old?.overlap !== 'ALLOW' && definition?.overlap !== 'ALLOW');
    checkLiveness(step);
    checkBounds(step);
    if (state.deleted && !before.deleted) this.closeAccount(state);
  }

  private noteUnstaged({ before, news }: Step): void {
    const { id, dueAt } = before.staged!;
    const run = this.world.runs.get(id)!;
    const heard = news.ended.find((ended) => ended.id === id) ?? run.end;
    run.uncounted = heard?.state === 'CANCELED' && heard.endedAt < dueAt;
  }

  private noteOpened({ news: { command }, decision }: Step, keepsApart: boolean): void {
    const { world } = this;
    const open = (id: string, alone: boolean) => {
      const run = world.runs.get(id)!;
      if (!run.end) run.open ??= { fromAt: (world.tick += 1), untilAt: Infinity, alone };
    };
    for (const { runId, message } of decision.messages) if (message.type === 'go') open(runId, keepsApart);
    for (const { id, input } of decision.starts) {
      const isAllowed = command?.type === 'run' && command.overlap === 'ALLOW' && id.endsWith(command.token);
      if (!input.held) open(id, keepsApart && !isAllowed);
    }
  }

  private noteAnswer(command: Command, reply: Reply, { before, news: { now }, decision }: Step): void {
    if (reply.refused || command.type === 'backfill' || command.type === 'cancelBackfill') return;
    if (command.type === 'run') return void this.accepted.push(reply.runId!);
    if (reply.created && command.type === 'put')
      this.expectation = new Expectation(command.definition, now, () => this.admitted());
    if (command.type === 'delete') this.noteDeletedOwed(before, decision.starts);
    // After the clock has stepped back, a change takes effect at some instant that the clock has shown.
    const at = Math.min(Math.max(now, decision.state.cursorAt), Math.max(now, this.world.steppedBackFromAt));
    this.expectation!.apply(command satisfies Change, at);
  }

  private noteDeletedOwed(before: ScheduleState, starts: Step['decision']['starts']): void {
    for (const { identity, verdict } of starts.map(({ input }) => input)) {
      if (verdict?.reason !== 'schedule_deleted') continue;
      const { scheduledAt: lastAt, covers = { count: 1, firstAt: lastAt }, dueAt } = identity;
      const known = before.owed.find(({ firstAt }) => firstAt === covers.firstAt);
      const merged =
        !known && dueAt <= this.world.now && this.expectation!.definition.misfire.policy !== 'RUN_ALL';
      const owed = { version: before.version, lane: 'live' as const, merged, ...known, ...covers, lastAt };
      this.deletedOwed.push(...this.runsOwed(before, owed));
    }
  }

  private runsOwed(state: ScheduleState, { version, firstAt, lastAt, count, merged }: Owed): number[] {
    const { definition, originAt } = versionOf(state, version);
    return merged ? [lastAt] : instantsOf(definition, originAt, firstAt, Math.min(count, 10));
  }

  private dispatched(): ModelRun[] {
    const { staged } = this.world.state;
    return this.runs.filter(({ id, input, end, uncounted }) => {
      const isRun = input.identity.trigger === 'SCHEDULE' && !input.verdict;
      return isRun && !uncounted && end?.state !== 'WITHDRAWN' && id !== staged?.id;
    });
  }

  private admitted(): number[] {
    const { state } = this.world;
    const ran = this.dispatched().map(({ input }) => input.identity.scheduledAt);
    const owed = state.owed.flatMap((fires) => this.runsOwed(state, fires));
    return [...ran, ...owed, ...this.deletedOwed].sort((a, b) => a - b);
  }

  /** The schedule is paused or deleted, so every fire that it has had is settled. */
  closeAccount(state: ScheduleState): void {
    const { expectation, accepted, world } = this;
    const isCut = (run: ModelRun) => run.end?.state === 'WITHDRAWN';
    const entries: Observed[] = this.runs.filter((run) => !isCut(run)).map((run) => run.entry());
    for (const owed of state.owed) entries.push({ ...entryOfOwed(owed), trigger: 'SCHEDULE' });
    const timelines = state.deleted ? [] : [activePeriods(state, world.now)];
    for (const periods of [expectation!.periods, ...timelines]) {
      // The end of a run, read from a clock that has stepped back, does not say when the next fire was.
      const isChainBent =
        world.steppedBackFromAt > 0 && periods.some(({ timing }) => timing.anchor === 'completion');
      const violations = violationsOf({ periods, entries, accepted });
      const violation = violations.find(({ rule }) => !isChainBent || rule !== 'missing');
      const source = periods === expectation!.periods ? 'commands' : 'timeline';
      if (violation) throw new Error(`by its ${source}, ${violation.rule}: ${violation.detail}`);
    }

    let previousAt = -Infinity;
    for (const { id, input } of this.dispatched().filter(({ open }) => open?.alone)) {
      check(input.identity.scheduledAt > previousAt, `${id} is out of order`);
      previousAt = input.identity.scheduledAt;
    }
    [this.expectation, this.accepted, this.deletedOwed] = [undefined, [], []];
  }
}
