import type { Acceptance, Reply } from '../domain/schedule/command';
import { ApiError, invalidFields, notFound } from './problem';

const LIMITS = {
  too_many_open_runs: 'open runs: wait for one to end, or cancel one',
  too_many_backfills: 'backfills under way: wait for one to end, or cancel one',
  too_many_versions: 'past definitions with fires still owed or paused: resume it, or wait for those to run',
};

/** Throws what the caller is told of a command that a schedule refused. */
export function accepted(reply: Reply, scheduleId: string): Acceptance {
  switch (reply.refused) {
    case undefined:
      return reply;
    case 'not_found':
      throw notFound('schedule', scheduleId);
    case 'precondition_failed':
      throw new ApiError('precondition_failed', "If-Match: is not the schedule's ETag, so read it again");
    case 'overlap': {
      const detail = `The run ${reply.blockedBy} is open and overlap is FORBID: wait for it, or cancel it`;
      throw new ApiError('overlap', detail, { blockedBy: reply.blockedBy });
    }
    case 'no_calendar':
      throw new ApiError('no_calendar', 'A schedule anchored on completion has no past fires to backfill');
    case 'not_past':
      throw invalidFields([{ field: 'to', message: 'must not be in the future' }]);
    default: {
      const { limit } = reply;
      throw new ApiError('limit_reached', `The schedule has ${limit} ${LIMITS[reply.refused]}`, { limit });
    }
  }
}
