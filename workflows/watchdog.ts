import {
  makeContinueAsNewFunc,
  proxyLocalActivities,
  sleep,
  upsertMemo,
  workflowInfo,
} from '@temporalio/workflow';
import type { Activities } from '../activities';
import { TZ_MEMO, type WatchdogWorkflow } from './messages/watchdog';

const MAX_EVENTS = 1000;
const MAX_BYTES = 1_000_000;

const { sweep } = proxyLocalActivities<Activities>({
  startToCloseTimeout: '10m',
  retry: { initialInterval: '1s', maximumInterval: '15s' },
  localRetryThreshold: '2s',
});

/** The one watchdog of a deployment. It only paces the sweeps, and keeps their place. */
export const watchdog: WatchdogWorkflow = async (initial) => {
  let state = initial;
  while (workflowInfo().historyLength < MAX_EVENTS && workflowInfo().historySize < MAX_BYTES) {
    const swept = await sweep(state);
    state = swept.state;
    const { zones } = state;
    if (zones && !zones.waking && workflowInfo().memo?.[TZ_MEMO] !== zones.version) {
      upsertMemo({ [TZ_MEMO]: zones.version });
    }
    await sleep(swept.pauseMs);
  }
  return makeContinueAsNewFunc<WatchdogWorkflow>({ memo: workflowInfo().memo })(state);
};
