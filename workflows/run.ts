import {
  allHandlersFinished,
  ApplicationFailure,
  CancellationScope,
  condition,
  getExternalWorkflowHandle,
  makeContinueAsNewFunc,
  proxySinks,
  setHandler,
  upsertMemo,
  upsertSearchAttributes,
  workflowInfo,
} from '@temporalio/workflow';
import { WITHDRAWAL_MARGIN_MS } from '../domain/hand-off';
import { scheduleWorkflowId } from '../domain/ids';
import type { RunDescription } from '../domain/run/description';
import type { RunEnd, RunInput, Verdict } from '../domain/run/input';
import { attributePairs, inState, UNLISTED } from './messages/attributes';
import {
  cancelRun,
  fromSchedule,
  headerOfRun,
  replaceJob,
  runOptions,
  type RunWorkflow,
  wakeRun,
} from './messages/run';
import { runEnded } from './messages/schedule';
import type { PlatformSinks } from './messages/sinks';
import { alertOfEnd } from './run-alert';
import { type Ending, RunAttempts } from './run-attempts';

/** Long enough for the gateway to turn back a parked task that it holds. */
const TURN_BACK_MS = 1000;

const { runs } = proxySinks<PlatformSinks>();

/** The memo and the outcome are written with the workflow's last task, so they cost no transition of their own. */
function showEnd({ identity }: RunInput, attempts: RunAttempts, ending: Ending): RunEnd {
  const verdict = ending === 'withdrawn' ? { withdrawn: true } : ending;
  const end: RunEnd = { state: ending === 'withdrawn' ? 'WITHDRAWN' : ending.state, endedAt: Date.now() };
  upsertMemo({
    progress: { ...attempts.progress, ...verdict, endedAt: end.endedAt, nextAttemptAt: undefined },
  });
  upsertSearchAttributes(attributePairs({ ...inState('run', identity.tenantId, end.state), dueAt: null }));
  return end;
}

/** Spares whoever cancels a run a second call to read it. */
function describeEnded(input: RunInput, { progress }: RunAttempts, verdict: Verdict): RunDescription {
  const { workflowId: id, runStartTime } = workflowInfo();
  const header = headerOfRun(input);
  return {
    id,
    header,
    progress: { ...progress, ...verdict },
    createdAt: runStartTime.getTime(),
    closedAt: Date.now(),
  };
}

async function tellSchedule({ identity }: RunInput, end: RunEnd): Promise<void> {
  const schedule = getExternalWorkflowHandle(
    scheduleWorkflowId(identity.tenantId, identity.scheduleId ?? ''),
  );
  // It fails only if the schedule has closed, and then nobody waits for the news.
  await schedule.signal(runEnded, { id: workflowInfo().workflowId, ...end }).catch(() => undefined);
}

function continueAs(replacement: RunInput, { identity }: RunInput): Promise<never> {
  const input = {
    ...replacement,
    identity: { ...replacement.identity, idempotencyKey: identity.idempotencyKey },
  };
  const { memo, typedSearchAttributes } = runOptions(input);
  upsertSearchAttributes(attributePairs(UNLISTED));
  return makeContinueAsNewFunc<RunWorkflow>({ memo, typedSearchAttributes })(input);
}

async function live(input: RunInput, root: CancellationScope): Promise<RunEnd> {
  const { dueAt } = input.identity;
  const attempts = new RunAttempts(input);
  let ending: Ending | undefined = input.verdict;
  let replacement: RunInput | undefined;
  let reportsEnd = false;

  root.cancelRequested.catch(() => attempts.cancel('canceled'));
  setHandler(fromSchedule, (message) => {
    if (message.type === 'go') attempts.release();
    else if (message.type === 'cancel') attempts.cancel(message.reason);
    else if (message.type === 'reportEnd') reportsEnd = true;
    else if (Date.now() < (message.beforeAt ?? Infinity)) attempts.withdraw();
  });
  setHandler(wakeRun, () => undefined);
  setHandler(cancelRun, async () => {
    attempts.cancel('canceled');
    // The server cancels a delivery that nobody holds in the same step, so any timer loses to that.
    if (attempts.isDelivering) await condition(() => !!ending, Date.now() < dueAt ? TURN_BACK_MS : 1);
    await condition(() => !!ending || attempts.isDelivering);
    if (!ending) return 'RUNNING';
    return ending === 'withdrawn' ? 'WITHDRAWN' : describeEnded(input, attempts, ending);
  });
  setHandler(replaceJob, async (next) => {
    if (!ending && Date.now() < dueAt - WITHDRAWAL_MARGIN_MS) {
      replacement = next;
      attempts.withdraw();
      await condition(() => !!ending || attempts.isCommitted);
    } else if (ending === 'withdrawn') {
      replacement = next;
    } else if (Date.now() < dueAt) {
      await condition(() => !!ending, dueAt - Date.now());
    }
    if (ending === 'withdrawn') return 'replaced';
    return ending?.state === 'CANCELED' ? 'canceled' : 'due';
  });

  ending ??= await attempts.run();
  await condition(allHandlersFinished);
  if (ending === 'withdrawn' && replacement) await continueAs(replacement, input);

  const end = showEnd(input, attempts, ending);
  if (end.state !== 'WITHDRAWN') runs.ended(input.identity, end.state);
  if (reportsEnd) await tellSchedule(input, end);
  await alertOfEnd(input, { ...attempts.progress, ...(ending === 'withdrawn' ? {} : ending) });
  if (end.state !== 'FAILED') return end;
  const error = attempts.progress.attempts.at(-1)?.error;
  throw ApplicationFailure.nonRetryable(error?.message ?? 'The run failed', error?.type, end);
}

/** Every run is one of these: a fire, a job, a request, and the record of fires that did not run. */
export const run: RunWorkflow = (input) => {
  const root = CancellationScope.current();
  return CancellationScope.nonCancellable(() => live(input, root));
};
