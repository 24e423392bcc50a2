/**
 * Workflow ids, which are also the API's run ids. Parts are joined with `~`, which no name contains
 * and which is safe in a URL. The longest is under 255 characters, PostgreSQL's limit.
 */
const KINDS_OF_RUN = ['run', 'job', 'retry'];

export function tenantWorkflowId(tenantId: string): string {
  return `${tenantId}~tenant`;
}

export function scheduleWorkflowId(tenantId: string, scheduleId: string): string {
  return `${tenantId}~schedule~${scheduleId}`;
}

export function jobRunId(tenantId: string, jobId: string): string {
  return `${tenantId}~job~${jobId}`;
}

export function jobRetryRunId(tenantId: string, jobId: string, token: string): string {
  return `${tenantId}~retry~${jobId}~${token}`;
}

/** The sequence number keeps ids apart when one instant is staged, withdrawn and staged again. */
export function scheduleRunId(
  tenantId: string,
  scheduleId: string,
  scheduledAt: number,
  sequence: number,
): string {
  const instant = new Date(scheduledAt).toISOString().replace(/[-:]|\.\d+/g, '');
  return `${tenantId}~run~${scheduleId}~${instant}~${sequence.toString(36)}`;
}

/** A run that a caller asked for. The same token names the same run, which makes the request safe to repeat. */
export function requestedRunId(tenantId: string, scheduleId: string, token: string): string {
  return `${tenantId}~run~${scheduleId}~request~${token}`;
}

/** Whether `id` can name a run of this tenant, and not its schedule, its settings or another's run. */
export function isRunIdOf(tenantId: string, id: string): boolean {
  const [tenant, kind = ''] = id.split('~');
  return tenant === tenantId && KINDS_OF_RUN.includes(kind) && /^[\w.:~-]{1,255}$/.test(id);
}

export function alertWorkflowId(tenantId: string, alertId: string): string {
  return `${tenantId}~alert~${alertId}`;
}

/** `name` is the handler or the queue that the alert type groups by. */
export function conditionWorkflowId(tenantId: string, alertType: string, name: string): string {
  return `${tenantId}~condition~${alertType}~${name}`;
}

/** It has no `~`, so it is no tenant's. */
export const WATCHDOG_WORKFLOW_ID = 'watchdog';

/** What a tenant's workflows of one type, or in one state, are found by. */
export function listKey(tenantId: string, typeOrState: string): string {
  return `${tenantId}~${typeOrState}`;
}

export function tenantTaskQueue(tenantId: string, queue: string): string {
  return `${tenantId}~${queue}`;
}
