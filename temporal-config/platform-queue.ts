import type { Client } from '@temporalio/client';
import { temporal } from '@temporalio/proto';
import { PLATFORM_QUEUE } from './names';

/** The pollers and the backlog of the platform's own workflow tasks. */
export function describePlatformQueue(
  client: Client,
): Promise<temporal.api.workflowservice.v1.DescribeTaskQueueResponse> {
  return client.workflowService.describeTaskQueue({
    namespace: client.options.namespace,
    taskQueue: { name: PLATFORM_QUEUE },
    taskQueueType: temporal.api.enums.v1.TaskQueueType.TASK_QUEUE_TYPE_WORKFLOW,
    reportStats: true,
  });
}
