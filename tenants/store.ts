import { type Client, WorkflowExecutionAlreadyStartedError, WorkflowNotFoundError } from '@temporalio/client';
import type { UpdateDefinition } from '@temporalio/common';
import { tenantWorkflowId } from '../domain/ids';
import type { Tenant } from '../domain/tenant';
import { describeWorkflow, memoField } from '../temporal-config/describe-workflow';
import { ATTRIBUTES, PLATFORM_QUEUE, WORKFLOW_TYPES } from '../temporal-config/names';
import { IS_RUNNING, listExecutions, ofType, whereInstant } from '../temporal-config/visibility';
import { TENANT_MEMO } from '../workflows/messages/tenant';

export interface TenantPage {
  tenants: Tenant[];
  /** base64url */
  nextPageToken?: string;
}

/** Needs no worker. False if the id is taken. */
export async function startTenant(client: Client, tenant: Tenant): Promise<boolean> {
  try {
    await client.workflow.start(WORKFLOW_TYPES.tenant, {
      workflowId: tenantWorkflowId(tenant.id),
      taskQueue: PLATFORM_QUEUE,
      args: [tenant],
      memo: { [TENANT_MEMO]: tenant },
      typedSearchAttributes: [{ key: ATTRIBUTES.tenant, value: tenant.id }],
    });
    return true;
  } catch (error) {
    if (error instanceof WorkflowExecutionAlreadyStartedError) return false;
    throw error;
  }
}

/** Needs no worker, and never trails a write. A tenant whose workflow was terminated is gone. */
export async function describeTenant(client: Client, id: string): Promise<Tenant | undefined> {
  const info = (await describeWorkflow(client, tenantWorkflowId(id)))?.workflowExecutionInfo;
  return info && !info.closeTime ? memoField<Tenant>(info, TENANT_MEMO) : undefined;
}

export async function listTenants(
  client: Client,
  page: { limit: number; pageToken?: string; startedAfter?: number },
): Promise<TenantPage> {
  const conditions = [ofType('tenant'), IS_RUNNING];
  if (page.startedAfter) conditions.push(whereInstant('StartTime', '>=', page.startedAfter));
  const { rows, nextPageToken } = await listExecutions(client, conditions, page.limit, page.pageToken);
  return { tenants: rows.flatMap((row) => memoField<Tenant>(row, TENANT_MEMO) ?? []), nextPageToken };
}

/** Needs a worker. Undefined if there is no such tenant. */
export async function updateTenant<Argument>(
  client: Client,
  id: string,
  update: UpdateDefinition<Tenant, [Argument]>,
  argument: Argument,
): Promise<Tenant | undefined> {
  try {
    return await client.workflow.getHandle(tenantWorkflowId(id)).executeUpdate(update, { args: [argument] });
  } catch (error) {
    if (error instanceof WorkflowNotFoundError) return undefined;
    throw error;
  }
}
