import { unclaimedFinding } from '../../domain/alert/finding';
import { conditionWorkflowId } from '../../domain/ids';
import type { RunDescription } from '../../domain/run/description';
import { describeRun, descriptionOf } from '../../temporal-config/describe-run';
import { describeWorkflow } from '../../temporal-config/describe-workflow';
import type { Suspect, WatchdogState } from '../../workflows/messages/watchdog';
import { lookAtEach, MAX_SUSPECTS, nextPage, type Patrol, sweepPauseMs } from './patrol';
import {
  offQueue,
  openSince,
  type TenantQueue,
  unheldFrontOf,
  waitsFrom,
  wasPolledSince,
} from './queue-watch';

const PAGE_SIZE = 200;
const SWEEPS_TO_CONFIRM = 2;
/** A queue with this many runs in one page is left out of the rest of the walk, so a backlog hides no other queue. */
const CROWD = 10;
const MAX_CROWDED = 100;

type State = NonNullable<WatchdogState['unclaimed']>;

function conditionIdOf({ tenantId, queue }: TenantQueue): string {
  return conditionWorkflowId(tenantId, 'run.unclaimed', queue);
}

/** A run that is held behind another, or in backoff, has no delivery. */
function isQueued(run: RunDescription | undefined, since: number): run is RunDescription {
  return run?.delivery !== undefined && !run.delivery.started && waitsFrom(run) <= since;
}

/** A run that has been on this queue since `since`, if no worker has been there in that time. */
async function findUnclaimed(
  patrol: Patrol,
  seen: RunDescription,
  since: number,
): Promise<RunDescription | undefined> {
  const on = seen.header;
  if (await wasPolledSince(patrol, on, since)) return undefined;
  const condition = (await describeWorkflow(patrol.client, conditionIdOf(on)))?.workflowExecutionInfo;
  if (condition && !condition.closeTime) return undefined;
  if ((await patrol.tenants.read(on.tenantId))?.suspended !== false) return undefined;
  const front = await unheldFrontOf(patrol, on);
  return front && [...front, await describeRun(patrol.client, seen.id)].find((run) => isQueued(run, since));
}

/** The second look gives workers time to come back to a platform that was itself away. */
async function confirm(patrol: Patrol, suspect: Suspect): Promise<Suspect | undefined> {
  const sweeps = suspect.sweeps + 1;
  if (sweeps < SWEEPS_TO_CONFIRM) return { ...suspect, sweeps };
  const seen = await describeRun(patrol.client, suspect.workflowId);
  const run = seen && (await findUnclaimed(patrol, seen, Date.now() - patrol.unclaimedAfterMs));
  if (!run) return undefined;
  const finding = unclaimedFinding(run.id, run.header, waitsFrom(run));
  await patrol.alerts.raiseUntilEnded(finding, conditionIdOf(run.header));
  return undefined;
}

function byQueue(runs: RunDescription[]): Array<{ oldest: RunDescription; count: number }> {
  const queues = new Map<string, { oldest: RunDescription; count: number }>();
  for (const run of runs.toSorted((a, b) => waitsFrom(a) - waitsFrom(b))) {
    const { oldest = run, count = 0 } = queues.get(conditionIdOf(run.header)) ?? {};
    queues.set(conditionIdOf(run.header), { oldest, count: count + 1 });
  }
  return [...queues.values()];
}

/** Alerts for each queue on which runs wait with no worker. */
export async function patrolUnclaimed(
  patrol: Patrol,
  state: State = { suspects: [], crowded: [] },
): Promise<State> {
  const suspects = await lookAtEach(patrol, state.suspects, (suspect) => confirm(patrol, suspect));
  if (suspects.length >= MAX_SUSPECTS) return { ...state, suspects };

  // The first look is early by as much as the second is later.
  const since = Date.now() - patrol.unclaimedAfterMs + SWEEPS_TO_CONFIRM * sweepPauseMs(patrol);
  const conditions = [...openSince(since), ...state.crowded.map(offQueue)];
  const { rows, pageToken } = await nextPage(patrol, conditions, PAGE_SIZE, state.pageToken);
  const queues = byQueue(rows.flatMap((row) => descriptionOf(row) ?? []));
  const waiting = queues.map(({ oldest }) => oldest).filter((run) => waitsFrom(run) <= since);
  const found = await lookAtEach(patrol, waiting, (run) => findUnclaimed(patrol, run, since));

  const known = new Set(suspects.map(({ workflowId }) => workflowId));
  const crowded = queues
    .filter(({ oldest, count }) => count >= CROWD && waiting.includes(oldest))
    .map(({ oldest: { header } }) => ({ tenantId: header.tenantId, queue: header.queue }));
  return {
    pageToken,
    suspects: [
      ...suspects,
      ...found.filter(({ id }) => !known.has(id)).map(({ id }) => ({ workflowId: id, sweeps: 0 })),
    ],
    crowded: pageToken ? [...state.crowded, ...crowded].slice(-MAX_CROWDED) : [],
  };
}
