import { requestedRunId } from '../ids';
import type { Overlap } from '../schedule-definition';
import type { Reply, RunCommand } from './command';
import { current } from './fires';
import { cancelOpen, MAX_OPEN_RUNS, type Plan } from './plan';
import { idempotencyKeyOf, inputOf, open } from './starts';
import type { ScheduleState } from './state';

/** Unless it is asked to, a retry of a past run does not cancel a present one. */
export function overlapOfRequest(state: ScheduleState, command: RunCommand): Overlap {
  const { overlap } = current(state).definition;
  return command.overlap ?? (command.retry && overlap === 'REPLACE' ? 'QUEUE' : overlap);
}

/** A repeat that was sent before the first call had its answer can arrive after that run has ended. */
export function answerRepeat(state: ScheduleState, { token }: RunCommand): Reply | undefined {
  const runId = requestedRunId(state.tenantId, state.scheduleId, token);
  return [...state.open, ...state.recent].some(({ id }) => id === runId) ? { runId } : undefined;
}

/** Run now, or retry. The run exists at once, so that the caller can be given it; if it must wait, it is held. */
export function applyRunCommand(plan: Plan, command: RunCommand): Reply {
  const { state, now } = plan;
  const id = requestedRunId(state.tenantId, state.scheduleId, command.token);
  const overlap = overlapOfRequest(state, command);
  const [blocker] = state.open;
  if (blocker && overlap === 'FORBID') return { refused: 'overlap', blockedBy: blocker.id };
  if (state.open.length >= MAX_OPEN_RUNS) return { refused: 'too_many_open_runs', limit: MAX_OPEN_RUNS };
  if (overlap === 'REPLACE') cancelOpen(plan, state.open, 'replaced');

  const input = inputOf(state, state.version, {
    trigger: command.retry ? 'RETRY' : 'MANUAL',
    scheduledAt: now,
    dueAt: now,
    idempotencyKey: idempotencyKeyOf(state, 'request', command.token),
    requestDigest: command.requestDigest,
    ...command.retry,
  });
  if (command.payload !== undefined) input.template.payload = command.payload;
  if (blocker && overlap !== 'ALLOW') input.held = true;
  open(plan, { id, input }, 'live');
  return { runId: id };
}
