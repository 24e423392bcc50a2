import { digestOf } from '../../../domain/digest';
import { scheduleWorkflowId } from '../../../domain/ids';
import { scheduleBodySchema } from '../../../domain/schedule-definition';
import { decide } from '../../../domain/schedule/decide';
import { blankState } from '../../../domain/schedule/incarnation';
import { headerOf, progressOf } from '../../../domain/schedule/snapshot';
import { PLATFORM_QUEUE, WORKFLOW_TYPES } from '../../../temporal-config/names';
import { attributePairs, inState } from '../../../workflows/messages/attributes';
import { sharedClient } from '../../support/shared';
import type { Team } from './team';

/** Starts the real workflow of a schedule that was saved at `savedAt`, and has not woken since. */
export async function startAged(
  team: Team,
  scheduleId: string,
  body: object,
  savedAt: number,
): Promise<void> {
  const tenantId = team.tenant.id;
  const definition = scheduleBodySchema.parse({ handler: 'quick', ...body });
  const command = { type: 'put', definition, digest: digestOf(definition) } as const;
  // A crowded decision stages nothing, so the state refers to no run.
  const { state } = decide(
    blankState(tenantId, scheduleId),
    { now: savedAt, ended: [], command, crowded: true },
    {},
  );
  await sharedClient().workflow.start(WORKFLOW_TYPES.schedule, {
    workflowId: scheduleWorkflowId(tenantId, scheduleId),
    taskQueue: PLATFORM_QUEUE,
    args: [{ tenantId, scheduleId, state }],
    memo: { schedule: headerOf(state), progress: progressOf(state) },
    typedSearchAttributes: attributePairs({
      tenant: tenantId,
      scheduleId,
      ...inState('schedule', tenantId, 'ACTIVE'),
    }),
  });
}
