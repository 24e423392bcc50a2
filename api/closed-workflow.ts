import { WorkflowNotFoundError } from '@temporalio/client';
import { isRefusal } from '../temporal-config/update-refusal';

/** The server's failure type for an update whose workflow closed before it answered. */
const CLOSED_UNDER_UPDATE = 'AcceptedUpdateCompletedWorkflow';

/** The answer to an update or a query. Undefined if its workflow has closed, or never was. */
export async function unlessClosed<T>(answer: Promise<T>): Promise<T | undefined> {
  try {
    return await answer;
  } catch (error) {
    if (error instanceof WorkflowNotFoundError || isRefusal(error, CLOSED_UNDER_UPDATE)) return undefined;
    throw error;
  }
}
