import { status } from '@grpc/grpc-js';
import { type Client, isGrpcServiceError } from '@temporalio/client';
import { defaultPayloadConverter, type Payload } from '@temporalio/common';
import type { temporal } from '@temporalio/proto';
import { ATTRIBUTES } from './names';

export type ExecutionInfo = temporal.api.workflow.v1.IWorkflowExecutionInfo;
type Described = temporal.api.workflowservice.v1.IDescribeWorkflowExecutionResponse;

export function memoField<T>(info: ExecutionInfo, name: string): T | undefined {
  const payload: Payload | undefined = info.memo?.fields?.[name];
  return payload && (defaultPayloadConverter.fromPayload<T | null>(payload) ?? undefined);
}

export function attributeOf(info: ExecutionInfo, name: keyof typeof ATTRIBUTES): string | undefined {
  const payload = info.searchAttributes?.indexedFields?.[ATTRIBUTES[name].name];
  return payload && String(defaultPayloadConverter.fromPayload(payload));
}

/** Reads the primary store, so it never trails a write, and needs no worker. */
export async function describeWorkflow(client: Client, workflowId: string): Promise<Described | undefined> {
  try {
    const { namespace } = client.options;
    return await client.workflowService.describeWorkflowExecution({ namespace, execution: { workflowId } });
  } catch (error) {
    if (isGrpcServiceError(error) && error.code === status.NOT_FOUND) return undefined;
    throw error;
  }
}
