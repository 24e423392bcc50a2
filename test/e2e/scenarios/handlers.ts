import { setTimeout as sleep } from 'node:timers/promises';
import { ApplicationFailure, type Context } from '@temporalio/activity';
import type { Handlers } from '../../support/tenant-worker';

const BEAT_MS = 200;
/** A cancel reaches a handler with the answer to a heartbeat, so they are hardly held back. */
export const EAGER_HEARTBEATS = {
  maxHeartbeatThrottleInterval: BEAT_MS,
  defaultHeartbeatThrottleInterval: BEAT_MS,
};

/** The ways in which a tenant's code behaves, by handler name. `isReleased` says when a long run may end. */
export function handlers(isReleased: (runId: string) => boolean): Handlers {
  async function work(runId: string, step: () => unknown) {
    while (!isReleased(runId)) await step();
    return 'released';
  }
  const beat = (context: Context, wait: (ms: number) => unknown) => () => (
    context.heartbeat(),
    wait(BEAT_MS)
  );
  return {
    quick: () => 'done',
    long: ({ runId }, context) => work(runId, beat(context, context.sleep)),
    ignoresCancel: ({ runId }, context) => work(runId, beat(context, sleep)),
    silent: ({ runId }, context) => work(runId, () => context.sleep(BEAT_MS)),
    beatsOnce: (_run, context) => (context.heartbeat(), context.cancelled),
    /** Its payload may name the attempt that succeeds. */
    failing({ attempt, payload }) {
      if (attempt === payload.succeedsAt) return 'at last';
      throw ApplicationFailure.create({ message: `no luck on ${attempt}`, nonRetryable: payload.isFinal });
    },
  };
}
