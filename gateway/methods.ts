import { status } from '@grpc/grpc-js';
import { temporal } from '@temporalio/proto';
import { type Call, clip, WORKER_NAMESPACE } from './call';
import { write } from './endings';
import { poll } from './poll';
import { Refusal } from './refusal';
import { canceled, completed, failed, heartbeat } from './reports';

const { v1 } = temporal.api.workflowservice;
const REGISTERED = 1;

export const SERVICE = 'temporal.api.workflowservice.v1.WorkflowService';

export type Method = (call: Call, request: Buffer) => Promise<Uint8Array>;

function decode<Request>(type: { decode(bytes: Uint8Array): Request }, bytes: Buffer): Request {
  try {
    return type.decode(bytes);
  } catch {
    throw new Refusal(status.INVALID_ARGUMENT, 'The request is not a valid protobuf message of this method');
  }
}

function method<Request extends object, Response>(
  requestType: { decode(bytes: Uint8Array): Request },
  responseType: { encode(response: Response): { finish(): Uint8Array } },
  handle: (call: Call, request: Request) => Promise<Response> | Response,
): Method {
  return async (call, bytes) => {
    const request = decode(requestType, bytes);
    const { namespace } = request as { namespace?: string };
    if (namespace && namespace !== WORKER_NAMESPACE) {
      const message = `Namespace ${JSON.stringify(clip(namespace, 100))} is not served: use "${WORKER_NAMESPACE}"`;
      throw new Refusal(status.INVALID_ARGUMENT, message);
    }
    return responseType.encode(await handle(call, request)).finish();
  };
}

/** Only what an activity worker needs to know. The rest would make it call methods that are not served. */
async function systemInfo(call: Call): Promise<temporal.api.workflowservice.v1.IGetSystemInfoResponse> {
  const { serverVersion, capabilities } = await call.limits.write(() =>
    write(call, (service) => service.getSystemInfo({})),
  );
  const { internalErrorDifferentiation, activityFailureIncludeHeartbeat, sdkMetadata } = capabilities ?? {};
  return {
    serverVersion,
    capabilities: { internalErrorDifferentiation, activityFailureIncludeHeartbeat, sdkMetadata },
  };
}

const NAMESPACE = {
  namespaceInfo: { name: WORKER_NAMESPACE, state: REGISTERED, capabilities: { pollerAutoscaling: true } },
};

/** All that a tenant can call. Every other method of every Temporal service answers `UNIMPLEMENTED`. */
export const METHODS: Record<string, Method> = {
  GetSystemInfo: method(v1.GetSystemInfoRequest, v1.GetSystemInfoResponse, systemInfo),
  DescribeNamespace: method(v1.DescribeNamespaceRequest, v1.DescribeNamespaceResponse, () => NAMESPACE),
  PollActivityTaskQueue: method(v1.PollActivityTaskQueueRequest, v1.PollActivityTaskQueueResponse, poll),
  RecordActivityTaskHeartbeat: method(
    v1.RecordActivityTaskHeartbeatRequest,
    v1.RecordActivityTaskHeartbeatResponse,
    heartbeat,
  ),
  RespondActivityTaskCompleted: method(
    v1.RespondActivityTaskCompletedRequest,
    v1.RespondActivityTaskCompletedResponse,
    completed,
  ),
  RespondActivityTaskFailed: method(
    v1.RespondActivityTaskFailedRequest,
    v1.RespondActivityTaskFailedResponse,
    failed,
  ),
  RespondActivityTaskCanceled: method(
    v1.RespondActivityTaskCanceledRequest,
    v1.RespondActivityTaskCanceledResponse,
    canceled,
  ),
  ShutdownWorker: method(v1.ShutdownWorkerRequest, v1.ShutdownWorkerResponse, () => ({})),
};
