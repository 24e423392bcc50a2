import { setCurrentDetails, upsertMemo, upsertSearchAttributes, workflowInfo } from '@temporalio/workflow';
import type { Orders } from '../activities/decide-schedule';
import type { ScheduleState } from '../domain/schedule/state';
import { attributePairs, inState } from './messages/attributes';
import type { ScheduleMemo } from './messages/schedule';

const OPEN_RUNS_NAMED = 3;

function instant(at: number | undefined): string {
  return at === undefined ? 'none' : new Date(at).toISOString();
}

/** Markdown. A tenant's free text, such as a note or a description, stays out of it. */
function detailsOf({ deleted, open, staged }: ScheduleState): string {
  const { schedule, progress } = (workflowInfo().memo ?? {}) as Partial<ScheduleMemo>;
  const named = open.slice(0, OPEN_RUNS_NAMED).map(({ id }) => `, \`${id}\``);
  const openRuns = `- Open runs: ${open.length}${named.join('')}`;
  if (deleted || !schedule || !progress) return `**DELETED**\n${openRuns}`;
  const { cron, timezone, every, handler, queue, overlap, misfire } = schedule.definition;
  const { status, nextFireAt, owed, recent } = progress;
  const timing = cron ? `\`${cron.replace(/\s+/g, ' ')}\` in \`${timezone}\`` : `every \`${every}\``;
  return [
    `**${status}**${schedule.pause ? ` since ${instant(schedule.pause.at)}` : ''}, ${timing}`,
    `- Next fire: ${instant(nextFireAt)}${staged ? ', staged' : ''}`,
    `- Last run: ${recent[0] ? `${recent[0].state}, \`${recent[0].id}\`` : 'none'}`,
    openRuns,
    `- Fires owed: ${owed}`,
    `- Handler \`${handler}\` on queue \`${queue}\`, overlap \`${overlap}\`, misfire \`${misfire.policy}\``,
  ].join('\n');
}

/** Keeps what the API, the watchdog and the Web UI read of a schedule in step with its state. */
export function showSchedule({ patch, memo, index }: Orders, state: ScheduleState): void {
  const status = patch.deleted ? 'DELETED' : memo.progress?.status;
  const attributes = attributePairs({
    ...index,
    dueAt: typeof patch.overdueAt === 'number' ? new Date(patch.overdueAt) : patch.overdueAt,
    ...(status && inState('schedule', state.tenantId, status)),
  });
  if (attributes.length > 0) upsertSearchAttributes(attributes);
  // With its `schedule` memo gone, a deleted schedule reads as missing while it waits for its runs.
  if (patch.deleted) upsertMemo({ schedule: null, progress: null });
  else if (memo.schedule || memo.progress) upsertMemo(memo);
  setCurrentDetails(detailsOf(state));
}
