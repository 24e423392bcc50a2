import { WorkflowExecutionAlreadyStartedError } from '@temporalio/common';
import { condition, makeContinueAsNewFunc, setHandler, startChild, workflowInfo } from '@temporalio/workflow';
import { WORKFLOW_TYPES } from '../temporal-config/names';
import {
  alertStart,
  type AlertWorkflow,
  conditionEnded,
  conditionRepeated,
  type ConditionWorkflow,
} from './messages/alert';

const MAX_EVENTS = 200;

/** Raises one alert, then stays open while its condition lasts: its id is the lock that keeps a second out. */
export const alertCondition: ConditionWorkflow = async ({ alert, quietMs }) => {
  let hasRepeated = false;
  let hasEnded = false;
  setHandler(conditionRepeated, () => void (hasRepeated = true));
  setHandler(conditionEnded, () => void (hasEnded = true));

  if (alert) {
    await startChild<AlertWorkflow>(WORKFLOW_TYPES.alert, {
      ...alertStart(alert),
      parentClosePolicy: 'ABANDON',
      cancellationType: 'ABANDON',
    }).catch((error: unknown) => {
      if (!(error instanceof WorkflowExecutionAlreadyStartedError)) throw error;
    });
  }
  if (quietMs === undefined) return condition(() => hasEnded);

  while (workflowInfo().historyLength < MAX_EVENTS) {
    hasRepeated = false;
    await condition(() => hasRepeated || hasEnded, quietMs);
    if (!hasRepeated || hasEnded) return;
  }
  const { memo, typedSearchAttributes } = workflowInfo();
  await makeContinueAsNewFunc<ConditionWorkflow>({ memo, typedSearchAttributes })({ quietMs });
};
