import { proxyLocalActivities } from '@temporalio/workflow';
import type { Activities } from '../activities';

/** Retried for ever: a schedule that cannot decide is late, and the watchdog says so, but it never fails. */
export const local = proxyLocalActivities<Activities>({
  startToCloseTimeout: '30s',
  retry: { initialInterval: '200ms', maximumInterval: '10s' },
  localRetryThreshold: '2s',
});
