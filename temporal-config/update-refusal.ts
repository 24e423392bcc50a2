import { ApplicationFailure, WorkflowUpdateFailedError } from '@temporalio/client';

export function isRefusal(error: unknown, type: string): boolean {
  return (
    error instanceof WorkflowUpdateFailedError &&
    error.cause instanceof ApplicationFailure &&
    error.cause.type === type
  );
}
