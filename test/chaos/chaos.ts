import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import type { Schedule } from '../../domain/api/schedule';
import { MISFIRE_POLICIES, OVERLAPS } from '../../domain/schedule-definition';
import { lastLinesOf } from '../support/program';
import { Random } from '../support/random';
import type { Stack } from '../support/stack';
import { newTenant } from '../support/tenant';
import { until } from '../support/until';
import { inflict, planBlows } from './faults';
import { type Job, submitJob } from './job-stream';
import { judge, judgeAudit, type Judgement } from './judgement';
import { ScheduleOwner } from './schedule-owner';
import { summarise, type Summary } from './summary';
import { Team } from './team';

const TENANTS = 4;
const TICK_MS = 1000;
const RECOVERY_MS = 240_000;
const VISIBILITY_MS = 10_000;

export interface ChaosOptions {
  seed: number;
  faults: number;
  schedules: number;
  log(line: string): void;
}

export interface ChaosReport extends Summary {
  violations: string[];
  writes: number;
  /** Those that got no answer at first. */
  repeatedWrites: number;
  slowestCallMs: number;
}

/** Schedules, jobs and their changes on a running stack, while its processes and the tenants' are killed and frozen. */
export class Chaos {
  private readonly teams: Team[] = [];
  private readonly owners: ScheduleOwner[] = [];
  private readonly jobs: Job[] = [];
  private readonly violations: string[] = [];
  private readonly limit = pLimit(8);

  constructor(
    private readonly stack: Stack,
    private readonly options: ChaosOptions,
  ) {}

  async run(): Promise<ChaosReport> {
    const { teams, violations } = this;
    try {
      await this.setUp();
      const storm = new AbortController();
      await Promise.all([this.strike().finally(() => storm.abort()), this.keepBusy(storm.signal)]);
      await this.recover();
      const judgements = await this.judge();
      violations.push(...judgements.flatMap((judgement) => judgement.violations));
      violations.push(...(await this.forEachOwner(judgeAudit)).flat());
      const summary = await summarise(this.stack.client, judgements);
      if (summary.firesReachingHandler < summary.fires / 2)
        violations.push('under half of the fires reached a handler');
      const total = (field: 'writes' | 'repeatedWrites') => teams.reduce((sum, team) => sum + team[field], 0);
      return {
        ...summary,
        writes: total('writes'),
        repeatedWrites: total('repeatedWrites'),
        slowestCallMs: Math.max(...teams.map((team) => team.slowestCallMs)),
        violations,
      };
    } finally {
      await Promise.all(teams.map(({ worker }) => worker.kill()));
    }
  }

  /** Each user of chance has a generator of its own, so that timing does not change another's choices. */
  private random(stream: number): Random {
    return new Random(Math.imul(this.options.seed, 0x9e3779b1) + Math.imul(stream, 0x85ebca6b));
  }

  private forEachOwner<T>(act: (owner: ScheduleOwner) => Promise<T>): Promise<T[]> {
    return Promise.all(this.owners.map((owner) => this.limit(act, owner)));
  }

  private async setUp(): Promise<void> {
    const { stack, teams, options } = this;
    const quotas = { subMinuteSchedules: options.schedules };
    for (let number = 1; number <= TENANTS; number += 1)
      teams.push(new Team(stack, await newTenant(stack, { id: `team-${number}`, quotas }), options.log));
    await Promise.all(teams.map(({ worker }) => worker.start()));
    for (let index = 0; index < options.schedules; index += 1) {
      const random = this.random(10 + index);
      const [overlap, policy] = [OVERLAPS[index % 4]!, MISFIRE_POLICIES[index % 3]!];
      const misfire = { policy, window: policy === 'RUN_ONCE' && random.chance(0.3) ? '5s' : undefined };
      const id = `${overlap}-${policy}-${index}`.toLowerCase();
      this.owners.push(
        new ScheduleOwner(teams[(index + (index >> 2)) % TENANTS]!, id, { overlap, misfire }, random),
      );
    }
    await this.forEachOwner((owner) => owner.save());
  }

  private async strike(): Promise<void> {
    const { faults: count, log } = this.options;
    const workers = this.teams.map(({ worker }) => worker);
    let struck = 0;
    for (const { calmMs, faults } of planBlows(count, this.stack.parts, workers, this.random(1))) {
      await sleep(calmMs);
      for (const { signal, part, downMs } of faults)
        log(`fault ${(struck += 1)}: ${signal} ${part.name}, ${downMs} ms`);
      for (const team of this.teams) team.lastFaultAt = Date.now();
      await Promise.all(faults.map(inflict));
      const dead = [...this.stack.parts, ...workers].filter(({ pid }) => pid === undefined);
      this.violations.push(
        ...dead.map(({ name }) => `${name} ended by itself, by fault ${struck}:\n${lastLinesOf(name)}`),
      );
      await Promise.all(dead.map((part) => part.start()));
    }
  }

  /** Every second, a job, and a change to one schedule. A paused schedule soon has its turn again. */
  private async keepBusy(stopped: AbortSignal): Promise<void> {
    const random = this.random(2);
    const calls: Promise<unknown>[] = [];
    const start = (call: Promise<unknown>) =>
      calls.push(call.catch((error) => this.violations.push(error.message)));
    for (let tick = 0; !stopped.aborted; tick += 1) {
      const submitted = submitJob(random.pick(this.teams), `job-${tick}`, this.random(-1 - tick));
      start(submitted.then((job) => job && this.jobs.push(job)));
      const [chosen, prefersPaused] = [random.pick(this.owners), random.chance(0.15)];
      const owner = (prefersPaused && this.owners.find(({ expectation }) => expectation.paused)) || chosen;
      if (!owner.isBusy) {
        owner.isBusy = true;
        start(owner.meddle().finally(() => (owner.isBusy = false)));
      }
      await sleep(TICK_MS);
    }
    await Promise.all(calls);
  }

  /** Every schedule must fire again by itself. Then they are stopped, and all that is owed must run. */
  private async recover(): Promise<void> {
    const { teams, owners, options } = this;
    const calmAt = Date.now();
    await this.forEachOwner((owner) => owner.resume());
    options.log('waiting for every schedule to fire again');
    await this.expectNone('has not fired since the last fault', async () => {
      const late = teams.flatMap((team) => team.receipts()).filter(({ trigger }) => trigger === 'SCHEDULE');
      const fired = new Set(
        late.filter((each) => Date.parse(each.scheduledAt) > calmAt).map((each) => each.scheduleId),
      );
      return owners.map(({ id }) => id).filter((id) => !fired.has(id));
    });
    await this.forEachOwner((owner) => owner.retire());
    options.log('waiting for every run to end');
    await this.expectNone('never came to rest', async () => {
      const owing = await Promise.all(teams.map((team) => team.list<Schedule>('/v1/schedules')));
      const open = await Promise.all(
        teams.map((team) => team.list('/v1/runs?state=SCHEDULED,QUEUED,RUNNING,RETRYING')),
      );
      return [...owing.flat().filter(({ owedFires }) => owedFires > 0), ...open.flat()].map(({ id }) => id);
    });
  }

  private async expectNone(complaint: string, find: () => Promise<string[]>): Promise<void> {
    const giveUpAt = Date.now() + RECOVERY_MS;
    let left = await find();
    for (; left.length > 0 && Date.now() < giveUpAt; left = await find()) await sleep(TICK_MS);
    this.violations.push(...left.map((id) => `${id} ${complaint}`));
  }

  /** Lists trail writes by a moment, so a violation stands only if it lasts. */
  private judge(): Promise<Judgement[]> {
    const judgeTeam = async (team: Team) => {
      const mine = <T extends { team: Team }>(all: T[]) => all.filter((each) => each.team === team);
      const judgeNow = () => judge(team, mine(this.owners), mine(this.jobs));
      const isClean = (judgement: Judgement) => judgement.violations.length === 0 && judgement;
      return until('it is clean', () => judgeNow().then(isClean), VISIBILITY_MS).catch(judgeNow);
    };
    return Promise.all(this.teams.map(judgeTeam));
  }
}
