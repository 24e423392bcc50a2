import type { Schedule } from '../../domain/api/schedule';
import { scheduleBodySchema } from '../../domain/schedule-definition';
import type { Change } from '../../domain/schedule/command';
import { Expectation } from '../support/expectation';
import type { Random } from '../support/random';
import { type Team, TEMPLATE } from './team';

/** On average one fire in 20 seconds, so 200 schedules make 10 a second. */
const TIMINGS = [
  { every: '10s' },
  { every: '17s' },
  { every: '30s' },
  { every: '20s', spread: '5s' },
  { every: '20s', anchor: 'completion' },
  { cron: '*/15 * * * * *', timezone: 'America/New_York' },
  { cron: '7,37 * * * * *', timezone: 'UTC' },
  { cron: '* * * * *', timezone: 'Asia/Kolkata' },
];
/** The instant of a change is read from the server's clock, at the start of a workflow task. */
const CLOCK_SLACK_MS = 1000;

/** Makes one schedule's changes, one at a time, and keeps its own account of when that schedule was due to fire. */
export class ScheduleOwner {
  expectation!: Expectation;
  /** When each save took effect. A payload's `edition` is its index here. */
  readonly savedAt: number[] = [];
  isBusy = false;
  private timing: object;
  private etag?: string;
  private requests = 0;
  private readonly workMs: number;
  private readonly path: string;

  constructor(
    readonly team: Team,
    readonly id: string,
    readonly policies: { overlap: string; misfire: { policy: string; window?: string } },
    private readonly random: Random,
  ) {
    this.path = `/v1/schedules/${id}`;
    this.timing = random.pick(TIMINGS);
    // Runs that outlast the gap between fires would leave a backlog without end under the other policies.
    const shedsLoad = policies.overlap !== 'QUEUE' && policies.misfire.policy !== 'RUN_ALL';
    this.workMs = shedsLoad && random.chance(0.2) ? 12_000 : random.pick([0, 200, 1000]);
  }

  async save(timing = this.timing): Promise<void> {
    this.timing = timing;
    const payload = { workMs: this.workMs, edition: this.savedAt.length };
    const body = { ...TEMPLATE, ...this.policies, ...timing, payload };
    const definition = scheduleBodySchema.parse(body);
    const at = await this.change(
      'put',
      '',
      body,
      (now) => JSON.stringify(now.payload) === JSON.stringify(payload),
    );
    this.savedAt.push(at);
    this.expectation ??= new Expectation(definition, at, () => []);
    this.expectation.apply({ type: 'put', definition, digest: '' }, at);
  }

  async setPaused(change: Extract<Change, { type: 'pause' | 'resume' }>): Promise<void> {
    const { type, ...body } = change;
    if ((type === 'pause') === !!this.expectation.paused) return;
    const at = await this.change('post', `/${type}`, body, (now) => (type === 'pause') === !!now.pause);
    this.expectation.apply(change, at);
  }

  /** No more fires, while those that are owed still run. */
  async retire(): Promise<void> {
    await this.save({ every: '3000d' });
  }

  async meddle(): Promise<void> {
    const { random } = this;
    const roll = random.between(0, 9);
    if (this.expectation.paused) await this.resume();
    else if (roll < 2) await this.save(random.pick(TIMINGS));
    else if (roll < 4) await this.save();
    else if (roll < 6) await this.setPaused({ type: 'pause' });
    else if (roll < 8) await this.runNow();
    else await this.cancelOpenRun();
  }

  resume(): Promise<void> {
    return this.setPaused({ type: 'resume', catchUp: this.random.pick([undefined, true, false]) });
  }

  private async runNow(): Promise<void> {
    const headers = { 'idempotency-key': `request-${(this.requests += 1)}` };
    const answer = await this.team.call('post', `${this.path}/runs`, {}, headers);
    this.team.expect(answer, [200, 201, 409], `run now of ${this.id}`);
    if (answer.status < 300) this.team.accepted.add(answer.body.id);
  }

  private async cancelOpenRun(): Promise<void> {
    const [run] = await this.team.list(
      `/v1/runs?scheduleId=${this.id}&state=SCHEDULED,QUEUED,RUNNING,RETRYING`,
    );
    if (run) await this.team.cancel(run.id);
  }

  /**
   * Gives the instant at which the change took effect, somewhere between the first try and the answer.
   * `If-Match` keeps a try that got no answer from applying after a later change.
   */
  private async change(
    method: 'put' | 'post',
    suffix: string,
    body: object,
    shows: (now: Schedule) => boolean,
  ) {
    const { team, path, etag } = this;
    const what = `${method} ${path}${suffix}`;
    const answer = await team.call(method, path + suffix, body, etag ? { 'if-match': etag } : {});
    team.expect(answer, answer.isRepeat ? [200, 201, 412] : [etag ? 200 : 201], what);
    const schedule: Schedule = answer.status < 300 ? answer.body : (await team.call('get', path)).body;
    const at = Date.parse(schedule.updatedAt);
    if (!shows(schedule)) team.complaints.push(`${what} was answered and did not apply`);
    if (!(at >= answer.sentAt - CLOCK_SLACK_MS && at <= answer.answeredAt))
      team.complaints.push(`${what} took effect at ${schedule.updatedAt}, outside the call`);
    this.etag = schedule.etag;
    return at;
  }
}
