import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { scheduleWorkflowId } from '../../../domain/ids';
import { entryOfOwed } from '../../../domain/ledger/entry';
import { type Observed, violationsOf } from '../../support/violations';
import type { Run, RunState } from '../../../domain/run/run';
import { activePeriods } from '../../../domain/schedule/timeline';
import { scheduleState } from '../../../workflows/messages/schedule';
import { type Program, typescriptProgram } from '../../support/program';
import { sharedClient, sharedStack } from '../../support/shared';
import { type Endpoints, Stack } from '../../support/stack';
import { newTenant, type TestTenant } from '../../support/tenant';
import type { Delivery, TenantWorker } from '../../support/tenant-worker';
import { until } from '../../support/until';
import { EAGER_HEARTBEATS, handlers } from './handlers';

/** A deadline that only a fault reaches, however busy the machine. */
const PATIENCE_MS = 90_000;
// Every wait has its own deadline, and a scene may have to be set several times.
jest.setTimeout(400_000);

export function eventually<T>(
  description: string,
  condition: () => T | Promise<T>,
  deadlineMs = PATIENCE_MS,
) {
  return until(description, condition, deadlineMs);
}

/** The same for a condition that costs the server work, which must be left the time to bring it about. */
export function onceRead<T>(description: string, condition: () => Promise<T>, deadlineMs?: number) {
  let pauseMs = 0;
  return eventually(
    description,
    async () => {
      await sleep(pauseMs);
      pauseMs = Math.min(pauseMs + 100, 1000);
      return condition();
    },
    deadlineMs,
  );
}

export function firesIn(runs: Run[]): number {
  return runs.reduce((sum, { covers }) => sum + (covers?.count ?? 1), 0);
}

function observed({ covers, scheduledAt, dueAt, endedAt, ...run }: Run, first?: Delivery): Observed {
  return {
    ...run,
    scheduledAt: Date.parse(scheduledAt),
    dueAt: Date.parse(dueAt),
    endedAt: Date.parse(endedAt!),
    covers: covers && { ...covers, firstAt: Date.parse(covers.firstAt) },
    startedAt: first?.receivedAt,
  };
}

const teams = new Set<Team>();

/** What a test leaves firing would slow every later one. */
afterAll(() => Promise.all([...teams].map((team) => team.leave())));

/** A tenant as its engineers use it: the API, and workers that have every one of `handlers`. */
export class Team {
  private readonly workers: TenantWorker[] = [];
  private readonly released = new Set<string>();
  private isAllReleased = false;

  private constructor(
    readonly tenant: TestTenant,
    private readonly stack: Endpoints,
  ) {
    if (!(stack instanceof Stack)) teams.add(this);
  }

  static async withoutWorker(stack = sharedStack()): Promise<Team> {
    return new Team(await newTenant(stack), stack);
  }

  static async withWorker(stack = sharedStack()): Promise<Team> {
    const team = await Team.withoutWorker(stack);
    await team.startWorker();
    return team;
  }

  async startWorker(identity = 'worker'): Promise<TenantWorker> {
    const isReleased = (runId: string) => this.isAllReleased || this.released.has(runId);
    const worker = await this.tenant.worker(handlers(isReleased), { ...EAGER_HEARTBEATS, identity });
    this.workers.push(worker);
    return worker;
  }

  startWorkerProcess(): Program {
    const args = [this.stack.gatewayAddress, this.tenant.key];
    return typescriptProgram('test/e2e/scenarios/worker-process.ts', args);
  }

  /** Lets a long run end, or with no id every one from now on. */
  release(runId?: string): void {
    if (runId) this.released.add(runId);
    else this.isAllReleased = true;
  }

  /** What the workers were given of one schedule, job or run, in order. */
  given(id: string): Delivery[] {
    return this.workers
      .flatMap(({ deliveries }) => deliveries)
      .filter(({ scheduleId, jobId, runId }) => [scheduleId, jobId, runId].includes(id))
      .sort((a, b) => a.receivedAt - b.receivedAt);
  }

  delivery(id: string, nth = 1): Promise<Delivery> {
    return eventually(`${id} has had delivery ${nth}`, () => this.given(id)[nth - 1]);
  }

  /** Repeats a call that was answered 503, as the API asks. */
  async call(method: 'get' | 'put' | 'post' | 'delete', path: string, body?: object, key = randomUUID()) {
    const headers = method === 'post' ? { 'idempotency-key': key } : undefined;
    let tries = 0;
    const answer = await eventually(`${method} ${path} is answered with other than 503`, async () => {
      tries += 1;
      const answer = await this.tenant[method](`/v1/${path}`, body, headers);
      return answer.status !== 503 && answer;
    });
    const isRepeatedDelete = method === 'delete' && tries > 1 && answer.status === 404;
    return isRepeatedDelete ? { ...answer, status: 204 } : answer;
  }

  /** The body of a call that must succeed. */
  async ok(...call: Parameters<Team['call']>): Promise<any> {
    const { status, body } = await this.call(...call);
    if (status >= 300) throw new Error(`${call[0]} ${call[1]} answered ${status}: ${JSON.stringify(body)}`);
    return body;
  }

  save(scheduleId: string, definition: object) {
    return this.ok('put', `schedules/${scheduleId}`, { handler: 'quick', ...definition });
  }

  putJob(jobId: string, job: object): Promise<Run> {
    return this.ok('put', `jobs/${jobId}`, { handler: 'quick', ...job });
  }

  runNow(scheduleId: string, request = {}): Promise<Run> {
    return this.ok('post', `schedules/${scheduleId}/runs`, request);
  }

  run(runId: string): Promise<Run> {
    return this.ok('get', `runs/${runId}`);
  }

  runIn(state: RunState, runId: string): Promise<Run> {
    return onceRead(`${runId} is ${state}`, async () => {
      const run = await this.run(runId);
      expect(run).toMatchObject({ state });
      return run;
    });
  }

  /** A schedule's whole history, by `scheduledAt`. */
  async runs(scheduleId: string, filters = ''): Promise<Run[]> {
    const runs = new Map<string, Run>();
    for (let cursor = ''; ;) {
      const page = await this.ok('get', `runs?scheduleId=${scheduleId}&limit=1000&${filters}${cursor}`);
      for (const run of page.items) runs.set(run.id, run);
      if (!page.nextCursor) break;
      cursor = `&cursor=${page.nextCursor}`;
    }
    return [...runs.values()].sort((a, b) => a.scheduledAt.localeCompare(b.scheduledAt));
  }

  firstRunIn(state: RunState, scheduleId: string): Promise<Run> {
    return onceRead(`${scheduleId} has a run that is ${state}`, async () => {
      return (await this.runs(scheduleId, `state=${state}`))[0];
    });
  }

  /** Returns once the platform has delivered a job due after `at`: the witness that something else did not come. */
  async outwait(at: number): Promise<void> {
    const jobId = `witness-${randomUUID()}`;
    await this.putJob(jobId, { runAt: new Date(at + 1000).toISOString() });
    await this.delivery(jobId);
  }

  /** Pauses a schedule, lets its runs end, and gives its scheduled runs once they add up. */
  async closeBooks(scheduleId: string): Promise<Run[]> {
    await this.ok('post', `schedules/${scheduleId}/pause`, {});
    return this.books(scheduleId);
  }

  /** The scheduled runs of a schedule that has stopped firing, once they have ended and keep the ledger. */
  books(scheduleId: string): Promise<Run[]> {
    return onceRead(`the history of ${scheduleId} adds up`, async () => {
      const runs = await this.runs(scheduleId, 'trigger=SCHEDULE');
      expect(runs.filter(({ endedAt }) => !endedAt)).toEqual([]);
      const state = (await this.workflowOf(scheduleId).query(scheduleState))!;
      const owed = state.owed.map((fires) => ({ ...entryOfOwed(fires), trigger: 'SCHEDULE' as const }));
      const entries = [...runs.map((run) => observed(run, this.given(run.id)[0])), ...owed];
      expect(violationsOf({ periods: activePeriods(state, Date.now()), entries, accepted: [] })).toEqual([]);
      return runs;
    });
  }

  async leave(): Promise<void> {
    this.release();
    const { items } = await this.ok('get', 'schedules?status=ACTIVE');
    const fast = items.filter(({ nextFireAt }: any) => !(Date.parse(nextFireAt) > Date.now() + 5000));
    for (const { id } of fast) await this.call('delete', `schedules/${id}`);
  }

  workflowOf(scheduleId: string, runId?: string) {
    const client = this.stack instanceof Stack ? this.stack.client : sharedClient();
    return client.workflow.getHandle(scheduleWorkflowId(this.tenant.id, scheduleId), runId);
  }

  async alerts(scheduleId: string): Promise<any[]> {
    const { items } = await this.ok('get', 'alerts?limit=1000');
    return items.filter((alert: any) => alert.scheduleId === scheduleId);
  }
}

/** Each began only after the one before it had ended. */
export function expectOneAtATime(runs: Run[]): void {
  const attempts = runs.flatMap((run) => run.attempts);
  const crossed = attempts.filter(({ startedAt }, index) => startedAt < (attempts[index - 1]?.endedAt ?? ''));
  expect(crossed).toEqual([]);
}
