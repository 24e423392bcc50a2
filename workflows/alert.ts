import {
  ActivityFailure,
  ApplicationFailure,
  isCancellation,
  proxyActivities,
  sleep,
  upsertMemo,
} from '@temporalio/workflow';
import type { Activities } from '../activities';
import type { Alert } from '../domain/api/alert';
import { type AlertWorkflow, WEBHOOK_FAILURE } from './messages/alert';

/** With the waits that `postAlert` asks for, these span about a day in which the platform is up. */
const RETRIES = 36;
const FIRST_RETRY_MS = 1000;

async function post(alert: Alert, maximumAttempts: number): Promise<Alert['webhook']> {
  const { postAlert } = proxyActivities<Activities>({
    startToCloseTimeout: '20s',
    retry: { maximumAttempts, maximumInterval: '1m' },
  });
  try {
    return (await postAlert(alert)) === 'delivered' ? { state: 'DELIVERED' } : undefined;
  } catch (error) {
    if (!(error instanceof ActivityFailure) || isCancellation(error)) throw error;
    const { cause } = error;
    const isWebhooks = cause instanceof ApplicationFailure && cause.type === WEBHOOK_FAILURE;
    return { state: 'FAILED', error: isWebhooks ? cause.message : undefined };
  }
}

/**
 * One alert. Its starter puts it in the memo, where lists read it; this posts it to the tenant's webhook.
 * The first try stands apart so that its error shows at once. The server's retries add no history.
 */
export const alert: AlertWorkflow = async (alert) => {
  let webhook = await post(alert, 1);
  if (webhook?.state === 'FAILED') {
    upsertMemo({ webhook: { ...webhook, state: 'RETRYING' } });
    await sleep(FIRST_RETRY_MS * (1 + Math.random()));
    webhook = await post(alert, RETRIES);
  }
  upsertMemo({ webhook: webhook ?? null });
};
