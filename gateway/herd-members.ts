import { handOffOf } from '../domain/hand-off';
import { PRIORITIES } from '../domain/run/lead';
import { epochMs } from '../temporal-config/timestamp';
import type { Call, Task } from './call';
import { write } from './endings';
import type { Ticket } from './task-token';

/** A task that is on its way to a worker's own queue would be stranded there, and one often is just after a save. */
const SETTLE_MS = 500;
/** A herd that takes longer is too large for its reports to wait, and they would only pile up. */
const HOLDS_END_MS = 30_000;

function isRapid({ priority }: Task): boolean {
  return priority?.priorityKey === PRIORITIES.rapid;
}

/**
 * Notes a delivery that may be part of a herd, which only a parked run can be. A completion that is held
 * must not time out, by `safeUntilAt`, or keep the next fire from running.
 */
export function joinHerd(
  { limits, herds }: Call,
  queue: string,
  task: Task,
  safeUntilAt: number,
): Ticket['herd'] {
  const isParked = (task.attempt ?? 1) > 1;
  if (!isParked || isRapid(task)) return undefined;
  const { opensAt, closesAt = Infinity } = handOffOf(task.activityId ?? '').gate;
  const lagMs = epochMs(task.startedTime) - opensAt;
  limits.herd.noteDelivery(lagMs);
  herds.noteProgress(opensAt, lagMs);
  const holdUntilAt = Math.min(safeUntilAt, (opensAt + closesAt) / 2, opensAt + HOLDS_END_MS);
  return { queue, opensAt, holdUntilAt };
}

/**
 * Sends a run's next workflow task to the platform's shared queue, where tenants take turns and a backlog
 * does not time out. It costs the server no write, and the run ends just as well without it.
 */
async function unstick(call: Call, workflowId: string): Promise<void> {
  await write(call, (service, namespace) =>
    service.resetStickyTaskQueue({ namespace, execution: { workflowId } }),
  ).catch((err: unknown) =>
    call.log.debug({ err, runId: workflowId }, 'Could not move a run to the shared queue'),
  );
}

export function noteParked(call: Call, task: Task, opensAt: number): void {
  if (isRapid(task) || opensAt - Date.now() < 2 * SETTLE_MS) return;
  for (const runId of call.herds.noteParked(task.workflowExecution?.workflowId ?? '', opensAt)) {
    setTimeout(() => unstick(call, runId), SETTLE_MS).unref();
  }
}

/**
 * Stores a completion without getting in the way of its herd. The herd drains until those that waited are stored:
 * behind the ends of its runs they would outstay their hold, and then crowd other tenants out of the store.
 */
export function completeInTurn(
  { limits, herds }: Call,
  { herd }: Ticket,
  complete: () => Promise<unknown>,
): Promise<unknown> {
  if (!herd) return limits.write(complete);
  const isPolled = (): boolean => limits.bucket.pollsOn(herd.queue) > 0;
  return limits.herd.send({ ...herd, isPolled }, () => {
    if (limits.herd.isHolding) herds.noteProgress(herd.opensAt, Date.now() - herd.opensAt);
    return limits.write(complete);
  });
}
