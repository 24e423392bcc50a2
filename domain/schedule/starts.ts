import { digestOf } from '../digest';
import { scheduleRunId } from '../ids';
import type { RunIdentity, RunInput, Verdict } from '../run/input';
import { PRIORITIES, priorityOf } from '../run/lead';
import { templateOf } from '../run/template';
import { offsetMs, versionOf } from './fires';
import type { Plan } from './plan';
import type { Fires, Lane, RunSummary, ScheduleState } from './state';

const RECENT_RUNS = 10;

export type Start = Plan['starts'][number];

/** The key holds no sequence number, so a fire that is withdrawn and started again keeps it. */
export function idempotencyKeyOf(state: ScheduleState, ...parts: Array<string | number>): string {
  return digestOf([state.tenantId, 'schedule', state.scheduleId, state.createdAt, ...parts]);
}

export function inputOf(
  state: ScheduleState,
  version: number,
  identity: Omit<RunIdentity, 'tenantId' | 'scheduleId'>,
): RunInput {
  const { definition } = versionOf(state, version);
  return {
    identity: { tenantId: state.tenantId, scheduleId: state.scheduleId, ...identity },
    template: templateOf(definition),
    enqueueAt: identity.dueAt,
    episode: state.succeededSequence.toString(36),
    priority: priorityOf(definition),
  };
}

/** The one run that stands for these fires. It takes the next sequence number. */
export function startOf({ state }: Plan, fires: Fires, identity?: Partial<RunIdentity>): Start {
  const { version, firstAt, lastAt, count } = fires;
  state.sequence += 1;
  return {
    id: scheduleRunId(state.tenantId, state.scheduleId, lastAt, state.sequence),
    input: inputOf(state, version, {
      trigger: 'SCHEDULE',
      scheduledAt: lastAt,
      dueAt: lastAt + offsetMs(state, version),
      idempotencyKey: idempotencyKeyOf(state, lastAt),
      covers: count > 1 ? { count, firstAt } : undefined,
      ...identity,
    }),
  };
}

export function open(plan: Plan, { id, input }: Start, lane: Lane): void {
  const { state, now } = plan;
  const { trigger, scheduledAt } = input.identity;
  const priority = lane === 'catchUp' ? PRIORITIES.normal : input.priority;
  const untimed = lane !== 'live' || input.held || undefined;
  plan.starts.push({ id, input: { ...input, priority, untimed } });
  state.open = [...state.open, { id, trigger, lane, scheduledAt, openedAt: now, held: input.held }];
  if (trigger === 'SCHEDULE') state.dispatchedSequence = state.sequence;
}

export function remember(state: ScheduleState, run: RunSummary): void {
  state.recent = [run, ...state.recent].slice(0, RECENT_RUNS);
}

/** Leaves the record of fires that will not run. A record has no payload, so any number fit in one decision. */
export function record(plan: Plan, fires: Fires, verdict: Verdict): void {
  const { id, input } = startOf(plan, fires);
  const template = { ...input.template, payload: undefined };
  const episode = plan.state.dispatchedSequence.toString(36);
  plan.starts.push({ id, input: { ...input, template, verdict, episode, priority: PRIORITIES.normal } });
  remember(plan.state, { id, state: verdict.state, scheduledAt: fires.lastAt, endedAt: plan.now });
}
