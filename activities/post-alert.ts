import { activityInfo, ApplicationFailure } from '@temporalio/activity';
import { Webhook } from 'standardwebhooks';
import type { Alert } from '../domain/api/alert';
import { type Backoff, backoffMs } from '../domain/backoff';
import { HOUR_MS } from '../domain/duration';
import type { Log } from '../temporal-config/log';
import type { TenantDirectory } from '../tenants/directory';
import { webhookSecretOf } from '../tenants/keys';
import { WEBHOOK_FAILURE } from '../workflows/messages/alert';
import { guardedPost } from './guarded-post';

const POST_TIMEOUT_MS = 10_000;
/** A slow webhook holds at most this many of a worker's activity slots. Its other alerts wait in Temporal. */
const POSTS_PER_TENANT = 8;
const BACKOFF: Backoff = {
  maxAttempts: Infinity,
  initialMs: 2000,
  multiplier: 2,
  maxMs: HOUR_MS,
  jitter: 0.5,
};

export interface WebhookOptions {
  tenants: TenantDirectory;
  secret: string;
  /** During a rotation an alert is signed with both, so a tenant can change over at any moment. */
  previousSecret?: string;
  webhookAllow: readonly string[];
  log: Log;
}

type Outcome = 'delivered' | 'noWebhook';

function retryLater(message: string): ApplicationFailure {
  const nextRetryDelay = backoffMs(BACKOFF, activityInfo().attempt, Math.random());
  return ApplicationFailure.create({ message, type: WEBHOOK_FAILURE, nextRetryDelay, category: 'BENIGN' });
}

/** The URL and the secret are read at each try, so a corrected webhook gets what is still being retried. */
async function post(
  alert: Alert,
  { tenants, secret, previousSecret, webhookAllow, log }: WebhookOptions,
): Promise<Outcome> {
  const { id, tenantId } = alert;
  const webhook = (await tenants.read(tenantId, 0))?.alertWebhook;
  if (webhook === undefined) return 'noWebhook';

  const body = JSON.stringify(alert);
  const sentAt = new Date();
  const headers = {
    'content-type': 'application/json',
    'user-agent': 'neverlost',
    'webhook-id': id,
    'webhook-timestamp': String(Math.floor(sentAt.getTime() / 1000)),
    'webhook-signature': (previousSecret ? [secret, previousSecret] : [secret])
      .map((each) => new Webhook(webhookSecretOf(each, tenantId)).sign(id, sentAt, body))
      .join(' '),
  };
  const url = new URL(webhook);
  const problem = await guardedPost({ url, headers, body, allow: webhookAllow, timeoutMs: POST_TIMEOUT_MS });
  if (problem === undefined) return 'delivered';
  log.debug({ tenantId, alertId: id, problem }, 'Could not post an alert');
  throw retryLater(problem);
}

export function postAlertWith(options: WebhookOptions): (alert: Alert) => Promise<Outcome> {
  const inFlight = new Map<string, number>();
  return async (alert) => {
    const count = (): number => inFlight.get(alert.tenantId) ?? 0;
    if (count() >= POSTS_PER_TENANT) throw retryLater('The webhook is busy with earlier alerts');
    inFlight.set(alert.tenantId, count() + 1);
    try {
      return await post(alert, options);
    } finally {
      inFlight.set(alert.tenantId, count() - 1);
    }
  };
}
