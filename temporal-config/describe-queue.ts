import type { Client } from '@temporalio/client';
import { temporal } from '@temporalio/proto';
import { tenantTaskQueue } from '../domain/ids';
import { PLATFORM_QUEUE } from './names';

const { TaskQueueType } = temporal.api.enums.v1;

/** Its pollers and its backlog. The server remembers a poller for five minutes, or until it restarts. */
type QueueDescription = temporal.api.workflowservice.v1.DescribeTaskQueueResponse;

function describeQueue(
  client: Client,
  name: string,
  taskQueueType: temporal.api.enums.v1.TaskQueueType,
): Promise<QueueDescription> {
  const { namespace } = client.options;
  return client.workflowService.describeTaskQueue({
    namespace,
    taskQueue: { name },
    taskQueueType,
    reportStats: true,
  });
}

export function describePlatformQueue(client: Client): Promise<QueueDescription> {
  return describeQueue(client, PLATFORM_QUEUE, TaskQueueType.TASK_QUEUE_TYPE_WORKFLOW);
}

export function describeTenantQueue(
  client: Client,
  tenantId: string,
  queue: string,
): Promise<QueueDescription> {
  return describeQueue(client, tenantTaskQueue(tenantId, queue), TaskQueueType.TASK_QUEUE_TYPE_ACTIVITY);
}
