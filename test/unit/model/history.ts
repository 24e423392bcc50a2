import { completionFireAt } from '../../../domain/calendar/calendar';
import { OVERLAPS } from '../../../domain/schedule-definition';
import type { Command } from '../../../domain/schedule/command';
import { current, isFiring, offsetMs, pendingFireAt } from '../../../domain/schedule/fires';
import { hasScheduledRun } from '../../../domain/schedule/timeline';
import { Random } from '../../support/random';
import { BEGINS_AT, type Definitions, DORMANT, isAnchored, POLICY_PAIRS } from './definitions';
import { check } from './step-rules';
import { Witness } from './witness';
import { type Step, World } from './world';

const NEAR_MS = [-2000, -2000, -301, -301, -300, -1, 0, 0, 1, 250];
const YEAR_MS = 365 * 86_400_000;

/** One seeded life of a schedule. It throws at the first thing that is wrong. */
export class History {
  private readonly random: Random;
  private readonly world: World;
  private readonly witness: Witness;
  private timing: number;
  private pair: number;
  private tokens = 0;
  private isCalm = false;

  constructor(
    private readonly seed: number,
    private readonly definitions: Definitions,
    onStep: (step: Step) => void,
  ) {
    const random = (this.random = new Random(Math.imul(seed, 0x9e3779b1)));
    const slowness = random.pick([0, 0.2, 0.7]);
    this.world = new World(BEGINS_AT + random.between(0, 60_000), `s${seed % 64}`, {
      workMs: () => (!this.isCalm && random.chance(slowness) ? random.between(30, 200) * 1000 : 800),
      fails: () => random.chance(0.1),
      lagMs: () => (random.chance(0.3) ? random.pick([5, 400, 2100]) : 0),
      strict: seed % 53 === 0,
      onStep: (step) => {
        onStep(step);
        this.witness.see(step);
      },
    });
    this.witness = new Witness(this.world);
    this.timing = random.between(0, definitions.timingCount - 1);
    this.pair = seed % POLICY_PAIRS.length;
  }

  live(): void {
    const { world, random } = this;
    world.ask(this.put());
    for (let events = this.seed % 101 === 0 ? 80 : random.between(3, 8); events > 0; events -= 1) {
      world.advance(this.nextMoment());
      random.pick(this.events).call(this);
    }
    this.finish();
  }

  /** Trouble comes most often within a moment of a fire. */
  private nextMoment(): number {
    const { world, random } = this;
    const fireAt = random.chance(0.4) ? pendingFireAt(world.state) : undefined;
    if (fireAt === undefined) return world.now + random.between(0, 70_000);
    return Math.max(world.now, fireAt + offsetMs(world.state) + random.pick(NEAR_MS));
  }

  private put(): Command {
    const put = this.definitions.put(this.timing, this.pair, this.random.between(0, 2));
    return this.random.chance(0.12) ? { ...put, paused: this.random.chance(0.4) } : put;
  }

  private command(): Command {
    const { random, world } = this;
    const { deleted, pause, backfills } = world.state;
    if (deleted && random.chance(0.8)) return this.put();
    if (pause && random.chance(0.5))
      return { type: 'resume', catchUp: random.pick([undefined, true, false]) };
    const token = `t${(this.tokens += 1)}`;
    const roll = random.between(0, 19);
    if (roll < 5) this.timing = random.between(0, this.definitions.timingCount - 1);
    if (roll === 5) this.pair = random.between(0, POLICY_PAIRS.length - 1);
    if (roll < 8) return this.put();
    if (roll < 12) return { type: 'pause' };
    if (roll < 16) return { type: 'run', token, overlap: roll < 14 ? undefined : random.pick(OVERLAPS) };
    if (roll === 16) return { type: 'delete' };
    if (backfills[0] && roll === 17) return { type: 'cancelBackfill', id: backfills[0].id };
    return { type: 'backfill', id: token, fromAt: world.now - 150_000, toAt: world.now };
  }

  private request(): void {
    const { world, random } = this;
    const staged = world.runs.get(world.state.staged?.id ?? '');
    if (staged && random.chance(0.2)) staged.stuck = true;
    world.requests.push(this.command());
  }

  private crowd(): void {
    this.world.requests.push(this.command(), this.command());
  }

  private outage(): void {
    const { world, random } = this;
    const { versions, version, pause, deleted } = world.state;
    const isQuiet = world.requests.length === 0 && !pause && !deleted;
    const mayBeLong = isQuiet && versions[version]!.definition.misfire.policy !== 'RUN_ALL';
    world.platformBackAt =
      world.now + (mayBeLong && random.chance(0.02) ? YEAR_MS : random.between(1, 240) * 1000);
    if (random.chance(0.6)) world.workerBackAt = world.platformBackAt;
    if (world.platformBackAt - world.now === YEAR_MS || random.chance(0.7))
      world.advance(world.platformBackAt - 1);
  }

  private loseWorker(): void {
    this.world.workerBackAt = this.world.now + this.random.between(1, 200) * 1000;
  }

  private stepClockBack(): void {
    const { world } = this;
    world.steppedBackFromAt = Math.max(world.steppedBackFromAt, world.now);
    world.now -= this.random.pick([1, 500, 5000, 90_000]);
  }

  private hitRun(): void {
    const { world, random } = this;
    const staged = world.runs.get(world.state.staged?.id ?? '');
    const run = staged && !staged.end ? staged : world.live[random.between(0, world.live.length - 1)];
    if (!run) return;
    if (random.chance(0.65)) run.send({ type: 'cancel', reason: 'canceled' }, world.now);
    else world.terminate(run);
  }

  private continueAsNew(): void {
    if (this.random.chance(0.8)) this.world.continueAsNew();
    else this.world.doubt();
  }

  private readonly events = [
    ...[this.request, this.request, this.request, this.request, this.request, this.crowd],
    ...[this.outage, this.outage, this.loseWorker, this.stepClockBack],
    ...[this.hitRun, this.hitRun, this.continueAsNew],
  ];

  private finish(): void {
    const { world, witness, random } = this;
    this.isCalm = true;
    world.advance(Math.max(world.now, world.platformBackAt));
    world.advance(world.now + 3_600_000, () => world.requests.length === 0);
    check(world.requests.length === 0, 'a command is never answered');
    if (world.state.deleted) return;
    this.checkStillAnchored();
    if (random.chance(0.2)) this.drain();
    world.ask({ type: 'pause' });
    witness.closeAccount(world.state);
  }

  private checkStillAnchored(): void {
    const { state, now } = this.world;
    const { definition } = current(state);
    if (!isAnchored(definition) || !isFiring(state) || hasScheduledRun(state)) return;
    const hasEnded = completionFireAt(definition, Math.max(now, state.cursorAt) + 90_000) === undefined;
    check(hasEnded || pendingFireAt(state) !== undefined, 'a completion-anchored schedule has stopped');
  }

  private drain(): void {
    const { world } = this;
    const isIdle = () => {
      const { open, owed, backfills } = world.state;
      return open.length + owed.length === 0 && !backfills.some(({ left }) => left);
    };
    world.ask({ type: 'resume', catchUp: false });
    world.ask(DORMANT);
    world.advance(world.now + 86_400_000, isIdle);
    check(isIdle() && world.live.length === 0, 'what it owes never runs');
    for (const { count, succeeded, failed, canceled } of world.state.backfills)
      check(canceled || succeeded + failed === count, 'a backfill does not add up');
  }
}
