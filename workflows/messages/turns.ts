import type { Priority } from '@temporalio/common';

/** Records and alerts take fewer turns than runs, but overload is when they matter, so they never wait for good. */
const LANES = {
  fires: { prefix: '~', fairnessWeight: 1 },
  jobs: { prefix: '+', fairnessWeight: 1 },
  records: { prefix: '!', fairnessWeight: 0.5 },
};
const MAX_KEY_LENGTH = 64;

/**
 * A tenant's schedules take turns under its id, and each lane under a key of its own, so that its
 * commands do not wait behind the ends of its own herd.
 */
export function turnsOf(tenantId: string, lane: keyof typeof LANES): Priority {
  const { prefix, fairnessWeight } = LANES[lane];
  return { fairnessKey: `${prefix}${tenantId}`.slice(0, MAX_KEY_LENGTH), fairnessWeight };
}
