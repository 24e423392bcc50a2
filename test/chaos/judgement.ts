import { entryOfRun } from '../../domain/ledger/entry';
import { type Observed, violationsOf } from '../support/violations';
import type { Run } from '../../domain/run/run';
import type { Job } from './job-stream';
import { groupBy, type Receipt } from './receipts';
import type { ScheduleOwner } from './schedule-owner';
import type { Team } from './team';

export interface Judgement {
  violations: string[];
  runs: Run[];
  receipts: Receipt[];
}

function observed(run: Run, receipts: Receipt[], alone: boolean): Observed {
  const entry = entryOfRun(run);
  const attemptedAt = run.attempts.map(({ startedAt }) => Date.parse(startedAt));
  // A requested run may be held, so it is known to have had its turn only once a worker has had it.
  const fromAt = run.trigger === 'SCHEDULE' && run.queuedAt ? Date.parse(run.queuedAt) : attemptedAt[0];
  return {
    ...entry,
    trigger: run.trigger,
    startedAt: Math.min(...attemptedAt, ...receipts.map(({ receivedAt }) => receivedAt)),
    open: fromAt === undefined ? undefined : { fromAt, untilAt: entry.endedAt ?? Infinity, alone },
  };
}

/** The history of one run against what its handlers got, and against what its cancel was told. */
function* discrepancies(run: Run, receipts: Receipt[], team: Team): Generator<string> {
  const cancel = team.cancels.get(run.id);
  if (run.endedAt === undefined) yield `is still ${run.state}`;
  if (run.state === 'SUCCEEDED' && receipts.length === 0) yield 'succeeded, and no handler had it';
  if (cancel === 200 && run.state !== 'CANCELED') yield `is ${run.state} after its cancel answered 200`;
  if (run.state === 'CANCELED' && !cancel && run.reason !== 'replaced') yield 'was cancelled by nobody';
  for (const [number, ofAttempt] of groupBy(receipts, ({ attempt }) => String(attempt))) {
    const attempt = run.attempts.find((each) => String(each.number) === number);
    const recorded = attempt ? (attempt.deliveries ?? 1) : 0;
    if (ofAttempt.length > recorded)
      yield `attempt ${number} was received ${ofAttempt.length} times, and recorded ${recorded}`;
  }
  const identityOf = (of: Run | Receipt) => [of.idempotencyKey, of.scheduledAt, of.covers?.count].join();
  if (receipts.some((receipt) => identityOf(receipt) !== identityOf(run)))
    yield 'was received as another run';
}

/** A fire runs the payload that was in force at its instant, or with a spread, at some time until it was due. */
function hasWrongPayload({ savedAt }: ScheduleOwner, run: Run, { payload }: Receipt): boolean {
  const replacedAt = savedAt[payload.edition + 1] ?? Infinity;
  return run.trigger === 'SCHEDULE' && Date.parse(run.scheduledAt) > replacedAt;
}

/** Everything that is wrong with one tenant's history, once nothing of it is open any more. */
export async function judge(team: Team, owners: ScheduleOwner[], jobs: Job[]): Promise<Judgement> {
  const runs = [...new Map((await team.list('/v1/runs')).map((run) => [run.id, run])).values()];
  const receipts = team.receipts();
  const receiptsByRun = groupBy(receipts, ({ runId }) => runId);
  const receiptsOf = (run: Run) => receiptsByRun.get(run.id) ?? [];
  const violations = [...team.complaints];
  const report = (subject: string, ...found: string[]) =>
    violations.push(...found.map((each) => `${subject} ${each}`));
  const hold = (subject: string, account: Parameters<typeof violationsOf>[0]) =>
    report(subject, ...violationsOf(account).map(({ rule, detail }) => `${rule}: ${detail}`));

  const runsBySchedule = groupBy(runs, ({ scheduleId }) => scheduleId);
  for (const owner of owners) {
    const own = runsBySchedule.get(owner.id) ?? [];
    const entries = own.map((run) => observed(run, receiptsOf(run), owner.policies.overlap !== 'ALLOW'));
    hold(owner.id, { periods: owner.expectation.periods, entries, accepted: [] });
    for (const run of own) {
      if (receiptsOf(run).some((receipt) => hasWrongPayload(owner, run, receipt)))
        report(run.id, 'had an old payload');
    }
  }

  // Whatever a handler got must be in the history too. No schedule's calendar is at issue here.
  const accepted = [...team.accepted, ...receipts.map(({ runId }) => runId)];
  const entries = runs.map((run) => ({ ...entryOfRun(run), trigger: 'JOB' as const }));
  const jobRuns = new Map((runsBySchedule.get(undefined) ?? []).map((run) => [run.id, run]));
  hold(team.tenant.id, { periods: [], entries, accepted });
  hold('jobs', {
    periods: [],
    entries: [...jobRuns.values()].map((run) => observed(run, receiptsOf(run), false)),
    accepted: [],
  });
  for (const { runId, runAt, edition } of jobs) {
    const run = jobRuns.get(runId);
    const isStale = receiptsByRun.get(runId)?.some(({ payload }) => payload.edition !== edition);
    if (run && (Date.parse(run.scheduledAt) !== runAt || isStale))
      report(runId, 'is not as its last save left it');
    if (run?.state === 'MISSED') report(runId, 'was missed');
  }

  for (const run of runs) report(run.id, ...discrepancies(run, receiptsOf(run), team));
  for (const [key, sharing] of groupBy(receipts, ({ idempotencyKey }) => idempotencyKey)) {
    if (new Set(sharing.map(({ runId }) => runId)).size > 1)
      report(`key ${key}`, 'was received for two runs');
  }
  return { violations, runs, receipts };
}

/** The product's own audit must find what the ledger found from outside. */
export async function judgeAudit({ team, id }: ScheduleOwner): Promise<string[]> {
  const { body } = await team.call('get', `/v1/schedules/${id}/audit`);
  const isClean = body.fires > 0 && body.accounted === body.fires && body.waiting === 0;
  return isClean ? [] : [`${id} has an audit of ${JSON.stringify(body)}`];
}
