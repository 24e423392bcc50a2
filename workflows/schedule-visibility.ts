import { setCurrentDetails, upsertMemo, upsertSearchAttributes, workflowInfo } from '@temporalio/workflow';
import type { Orders } from '../activities/decide-schedule';
import type { ScheduleState } from '../domain/schedule/state';
import { attributePairs } from './messages/attributes';
import type { ScheduleMemo } from './messages/schedule';

function detailsOf({ deleted, open, staged }: ScheduleState): string {
  const progress = (workflowInfo().memo as Partial<ScheduleMemo> | undefined)?.progress;
  if (deleted || !progress) return `**DELETED**, with ${open.length} open runs`;
  const { status, nextFireAt, owed, recent } = progress;
  return [
    `**${status}**`,
    `Next fire: ${nextFireAt === undefined ? 'none' : new Date(nextFireAt).toISOString()}${staged ? ', staged' : ''}`,
    `Open runs: ${open.length}. Fires owed: ${owed}`,
    `Last run: ${recent[0] ? `${recent[0].state}, \`${recent[0].id}\`` : 'none'}`,
  ].join('\n\n');
}

/** Keeps what the API, the watchdog and the Web UI read of a schedule in step with its state. */
export function showSchedule({ patch, memo, index }: Orders, state: ScheduleState): void {
  const attributes = attributePairs({
    ...index,
    state: patch.deleted ? 'DELETED' : memo.progress?.status,
    dueAt: typeof patch.overdueAt === 'number' ? new Date(patch.overdueAt) : patch.overdueAt,
  });
  if (attributes.length > 0) upsertSearchAttributes(attributes);
  // With its `schedule` memo gone, a deleted schedule reads as missing while it waits for its runs.
  if (patch.deleted) upsertMemo({ schedule: null, progress: null });
  else if (memo.schedule || memo.progress) upsertMemo(memo);
  setCurrentDetails(detailsOf(state));
}
