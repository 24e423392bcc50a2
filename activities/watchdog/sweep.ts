import { status } from '@grpc/grpc-js';
import { grpcCodeOf } from '../../temporal-config/connection';
import type { WatchdogState } from '../../workflows/messages/watchdog';
import { patrolOverdue } from './overdue';
import { type Patrol, sweepPauseMs } from './patrol';
import { patrolStalledJobs } from './stalled-jobs';
import { patrolStopped } from './stopped';
import { patrolUnclaimed } from './unclaimed';
import { patrolReclaimed } from './reclaimed';
import { patrolZones } from './zones';

/** Takes each walk one page further. With nothing wrong that is five empty lists, however many tenants there are. */
export function sweepWith(
  patrol: Patrol,
): (state: WatchdogState) => Promise<{ state: WatchdogState; pauseMs: number }> {
  async function step<State>(
    walk: (patrol: Patrol, state?: State) => Promise<State>,
    state: State | undefined,
  ): Promise<State | undefined> {
    try {
      return await walk(patrol, state);
    } catch (err) {
      patrol.log.warn({ err }, 'The watchdog could not read visibility');
      // A page token does not outlive a change of visibility store, so that walk begins again.
      return grpcCodeOf(err) === status.INVALID_ARGUMENT ? undefined : state;
    }
  }
  return async ({ overdue, stopped, stalled, unclaimed, reclaimed, zones }) => ({
    state: {
      overdue: await step(patrolOverdue, overdue),
      stopped: await step(patrolStopped, stopped),
      stalled: await step(patrolStalledJobs, stalled),
      reclaimed: await step(patrolReclaimed, reclaimed),
      unclaimed: await step(patrolUnclaimed, unclaimed),
      zones: await step(patrolZones, zones),
    },
    pauseMs: sweepPauseMs(patrol),
  });
}
