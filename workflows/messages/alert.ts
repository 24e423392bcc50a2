import { defineSignal } from '@temporalio/workflow';
import type { Alert } from '../../domain/api/alert';
import { alertWorkflowId, listKey } from '../../domain/ids';
import { PLATFORM_QUEUE, WORKFLOW_TYPES } from '../../temporal-config/names';
import { attributePairs } from './attributes';
import type { RunOptions } from './run';
import { turnsOf } from './turns';

export type AlertWorkflow = (alert: Alert) => Promise<void>;

/** The failure type of a post that the tenant's webhook did not accept. Its message is fit for the tenant. */
export const WEBHOOK_FAILURE = 'neverlost.Webhook';

export interface ConditionInput {
  /** Missing after a continue-as-new: it has been raised. */
  alert?: Alert;
  /** The condition is over when this passes with no repeat. Without it, only `conditionEnded` ends it. */
  quietMs?: number;
}
export type ConditionWorkflow = (input: ConditionInput) => Promise<void>;

export const conditionRepeated = defineSignal('repeated');
export const conditionEnded = defineSignal('ended');

type SharedOptions = Omit<RunOptions, 'memo'> & { memo: { alert: Alert } };

/** What an alert and the condition behind it are both started with. */
export function optionsOfAlert(alert: Alert, list?: string): SharedOptions {
  const { type, tenantId, scheduleId, jobId, queue } = alert;
  return {
    taskQueue: PLATFORM_QUEUE,
    memo: { alert },
    typedSearchAttributes: attributePairs({
      tenant: tenantId,
      trigger: type,
      scheduleId,
      jobId,
      queue,
      list,
    }),
    staticSummary: `${type} for \`${scheduleId ?? jobId}\``,
    priority: turnsOf(tenantId, 'records'),
  };
}

/** An alert's id can start a workflow only once, which makes raising it safe to repeat. */
export function alertStart(
  alert: Alert,
): SharedOptions & { workflowId: string; workflowIdReusePolicy: 'REJECT_DUPLICATE'; args: [Alert] } {
  return {
    ...optionsOfAlert(alert, listKey(alert.tenantId, WORKFLOW_TYPES.alert)),
    workflowId: alertWorkflowId(alert.tenantId, alert.id),
    workflowIdReusePolicy: 'REJECT_DUPLICATE',
    args: [alert],
  };
}
