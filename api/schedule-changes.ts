import { isSubMinute } from '../domain/calendar/rate';
import { foregoneReply } from '../domain/schedule/changes';
import type { Change } from '../domain/schedule/command';
import type { Definition } from '../domain/schedule-definition';
import type { CountedQuota } from '../tenants/admission';
import type { ScheduleMemo } from '../workflows/messages/schedule';
import type { TenantContext } from './route';
import { type Outcome, StoredSchedule } from './schedule-store';

type Activating = Extract<Change, { type: 'put' | 'resume' }>;

function quotasOfActive(definition: Definition): CountedQuota[] {
  return isSubMinute(definition) ? ['activeSchedules', 'subMinuteSchedules'] : ['activeSchedules'];
}

function quotasHeld(memo: ScheduleMemo | undefined): CountedQuota[] {
  return memo?.progress.status === 'ACTIVE' ? quotasOfActive(memo.schedule.definition) : [];
}

function isPausedAfter(change: Activating, memo: ScheduleMemo | undefined): boolean {
  return change.type === 'put' && (change.paused ?? !!memo?.schedule.pause);
}

async function activate(
  context: TenantContext,
  stored: StoredSchedule,
  change: Activating,
): Promise<Outcome> {
  const { outcome } = await context.turns.take(stored.workflowId, async () => {
    const before = await stored.describe();
    // One that will change nothing needs no update and no worker.
    const reply = foregoneReply(before?.schedule, change);
    const definition = change.type === 'put' ? change.definition : before?.schedule.definition;
    if (reply || !definition) return { outcome: { reply, memo: before } as Outcome };

    const has = quotasHeld(before);
    const wants = isPausedAfter(change, before) ? [] : quotasOfActive(definition);
    const sent = context.admission.admit(context.tenant, {
      ...{ workflowId: stored.workflowId, wants, has },
      perform: () => stored.send(change),
      holds: ({ memo }) => quotasHeld(memo),
    });
    // A resume and a speed-up, each judged without the other, could together pass a quota. So those
    // keep their turn until they are done, and other edits reach the workflow together.
    const speedsUp = !!before && isSubMinute(definition) && !isSubMinute(before.schedule.definition);
    if (speedsUp || wants.some((quota) => !has.includes(quota))) await sent;
    return { outcome: sent };
  });
  return outcome;
}

/** Applies a change within the tenant's quotas. */
export async function changeSchedule(context: TenantContext, id: string, change: Change): Promise<Outcome> {
  const { client, tenant, admission } = context;
  const stored = new StoredSchedule(client, tenant.id, id);
  if (change.type === 'put' || change.type === 'resume') return activate(context, stored, change);
  const outcome = await stored.send(change);
  if (!outcome.reply.refused) {
    admission.release(tenant.id, stored.workflowId, ['activeSchedules', 'subMinuteSchedules']);
  }
  return outcome;
}
