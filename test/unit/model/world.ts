import type { Command, Reply } from '../../../domain/schedule/command';
import { decide, runsToSight } from '../../../domain/schedule/decide';
import { blankState } from '../../../domain/schedule/incarnation';
import type { Decision, EndedRun, News, Plan } from '../../../domain/schedule/plan';
import type { ScheduleState } from '../../../domain/schedule/state';
import { ModelRun } from './model-run';

const MAX_STEPS = 20_000;

export interface Step {
  before: ScheduleState;
  news: News;
  sightings: Plan['sightings'];
  decision: Decision;
}

export interface Habits {
  workMs(): number;
  fails(): boolean;
  /** How long a run takes to read a message. */
  lagMs(): number;
  /** Hands `decide` its state as a continue-as-new does, and frozen. */
  strict: boolean;
  onStep(step: Step): void;
}

function frozen<T>(value: T): T {
  if (typeof value === 'object' && value !== null) Object.values(Object.freeze(value)).forEach(frozen);
  return value;
}

/** A schedule's workflow, its runs and a clock. As in workflows/schedule.ts, only news and `wakeAt` call `decide`. */
export class World {
  state: ScheduleState;
  readonly runs = new Map<string, ModelRun>();
  live: ModelRun[] = [];
  requests: Command[] = [];
  reply?: Reply;
  /** No workflow task runs, and no worker polls, before these. */
  platformBackAt = 0;
  workerBackAt = 0;
  /** The latest instant that the clock showed before a step back. */
  steppedBackFromAt = 0;
  /** Orders events, whatever the clock does. */
  tick = 0;
  private wakeAt = Infinity;
  private isBlocked = false;
  private ended: EndedRun[] = [];
  private terminated: string[] = [];
  private unwatched: string[] = [];
  private checkAll = false;

  constructor(
    public now: number,
    scheduleId: string,
    private readonly habits: Habits,
  ) {
    this.state = blankState('tenant', scheduleId);
  }

  /** Lets everything happen that is due up to `untilAt`, or until `isDone`. */
  advance(untilAt: number, isDone?: () => boolean): void {
    for (let steps = 0; steps < MAX_STEPS; steps += 1) {
      const thinksAt = Math.max(this.now, this.platformBackAt);
      const offeredAt = Math.max(this.now, this.workerBackAt);
      let at = this.hasNews() ? thinksAt : Math.max(thinksAt, this.wakeAt);
      for (const run of this.live) at = Math.min(at, run.nextAt(thinksAt, offeredAt));
      if (at > this.now && isDone?.()) return;
      this.now = Math.min(at, untilAt);
      if (at > untilAt) return;
      this.moveRuns();
      if (this.now >= this.platformBackAt && (this.hasNews() || this.now >= this.wakeAt)) this.step();
    }
    throw new Error('the schedule spins');
  }

  ask(command: Command): Reply | undefined {
    this.requests.push(command);
    this.advance(this.now + 3_600_000, () => this.requests.length === 0);
    if (this.requests.length > 0) throw new Error(`${command.type} is never answered`);
    return this.reply;
  }

  terminate(run: ModelRun): void {
    run.terminate(this.now);
    if (run.watched) this.terminated.push(run.id);
    this.close(run);
  }

  doubt(): void {
    this.checkAll = true;
  }

  continueAsNew(): void {
    if (this.requests.length > 0 || this.terminated.length > 0) return;
    const { open, staged } = this.state;
    this.unwatched = [...open, ...(staged ? [staged] : [])].map(({ id }) => id);
    for (const run of this.live) run.watched = false;
    this.wakeAt = this.now;
  }

  private hasNews(): boolean {
    const heard = this.ended.length + this.terminated.length + this.unwatched.length;
    return heard > 0 || this.checkAll || (!this.isBlocked && this.requests.length > 0);
  }

  private moveRuns(): void {
    for (const run of this.live) {
      if (this.now >= this.platformBackAt) run.think(this.now);
      if (run.end) {
        if (run.watched || run.reportsEnd) this.ended.push({ id: run.id, ...run.end });
        this.close(run);
      } else if (this.now >= this.workerBackAt) run.offer(this.now);
    }
  }

  private close(run: ModelRun): void {
    this.live = this.live.filter((other) => other !== run);
    if (run.open) run.open.untilAt = this.tick += 1;
  }

  private step(): void {
    const { now, ended, unwatched, checkAll, requests, habits } = this;
    // A parent learns of a terminate, but not of its time.
    for (const id of this.terminated.splice(0)) ended.push({ id, state: 'CANCELED', endedAt: now });
    const news = { now, ended, unwatched, checkAll, command: requests[0], crowded: requests.length > 1 };
    [this.ended, this.unwatched, this.checkAll] = [[], [], false];
    const before: ScheduleState = habits.strict ? frozen(JSON.parse(JSON.stringify(this.state))) : this.state;
    const sightings: Plan['sightings'] = {};
    for (const id of runsToSight(before, news)) sightings[id] = this.runs.get(id)?.sighting(now);

    const decision = decide(before, news, sightings);
    this.state = decision.state;
    this.wakeAt = decision.wakeAt ?? Infinity;
    this.isBlocked = !!news.command && !decision.reply;
    if (decision.reply) requests.shift();
    this.reply = decision.reply ?? this.reply;
    this.carryOut(decision);
    habits.onStep({ before, news, sightings, decision });
  }

  private carryOut({ starts, messages }: Decision): void {
    const { now, habits } = this;
    for (const { id, input } of starts) {
      if (this.runs.has(id)) throw new Error(`${id} is started twice`);
      const run = new ModelRun(
        id,
        input,
        habits.workMs(),
        habits.fails() ? 'FAILED' : 'SUCCEEDED',
        habits.lagMs(),
      );
      this.runs.set(id, run);
      if (!input.verdict) this.live.push(run);
      else [run.end, run.reason] = [{ state: input.verdict.state, endedAt: now }, input.verdict.reason];
    }
    for (const { runId, message } of messages) {
      const run = this.runs.get(runId);
      if (run && !run.end) run.send(message, now + habits.lagMs());
      else this.doubt();
    }
  }
}
