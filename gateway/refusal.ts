import { Metadata, type ServiceError, status, type StatusObject } from '@grpc/grpc-js';
import { isGrpcServiceError } from '@temporalio/client';

const DETAILS = 'grpc-status-details-bin';

/** An answer of the gateway's own, whose message is meant for the tenant. */
export class Refusal extends Error {
  constructor(
    readonly code: status,
    message: string,
    readonly retryAfterSeconds?: number,
  ) {
    super(message);
  }
}

export function isStatus(error: unknown, code: status): boolean {
  return isGrpcServiceError(error) && error.code === code;
}

/** What Temporal says about a task is the worker's business. The rest is about us, and worth a retry. */
const PASSED_ON = new Map([
  [status.NOT_FOUND, 'This attempt has ended, so the report changes nothing'],
  [status.RESOURCE_EXHAUSTED, 'neverlost is busy: try again'],
]);

function passOn({ code, metadata: upstream }: ServiceError, details: string): StatusObject {
  const metadata = new Metadata();
  for (const value of upstream?.get(DETAILS) ?? []) metadata.add(DETAILS, value);
  return { code, details, metadata };
}

/** Never `PERMISSION_DENIED` or `UNAUTHENTICATED` for trouble on our side: a worker would stop for good. */
export function statusOf(error: unknown): StatusObject {
  const metadata = new Metadata();
  if (error instanceof Refusal) {
    if (error.retryAfterSeconds) metadata.set('retry-after', String(error.retryAfterSeconds));
    return { code: error.code, details: error.message, metadata };
  }
  const details = isGrpcServiceError(error) ? PASSED_ON.get(error.code) : undefined;
  if (details) return passOn(error as ServiceError, details);
  return { code: status.UNAVAILABLE, details: 'neverlost cannot reach its store: try again', metadata };
}
