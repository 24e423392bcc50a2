import { status } from '@grpc/grpc-js';
import { Connection, isGrpcServiceError } from '@temporalio/client';
import { NativeConnection } from '@temporalio/worker';
import { SetupError } from '../client/errors';
import { isLoopback } from '../environment';
import type { WorkerSettings } from './options';

const DIAGNOSIS_MS = 5000;

export async function connect(settings: WorkerSettings): Promise<NativeConnection> {
  const { address, apiKey, tls, gateway, log } = settings;
  if (!tls && !isLoopback(gateway)) {
    log.warn(`neverlost: the key goes to ${address} unencrypted. For TLS, write https://${address}`);
  }
  try {
    return await NativeConnection.connect({ address, apiKey, tls });
  } catch (error) {
    throw await diagnosed(error, settings);
  }
}

/** The native client's errors carry no status code, so the gateway is asked again through one whose errors do. */
export async function diagnosed(error: unknown, { address, apiKey, tls }: WorkerSettings): Promise<unknown> {
  const connection = Connection.lazy({ address, apiKey, tls, interceptors: [] });
  try {
    await connection.withDeadline(Date.now() + DIAGNOSIS_MS, () =>
      connection.workflowService.getSystemInfo({}),
    );
    return error;
  } catch (cause) {
    if (!isGrpcServiceError(cause)) return error;
    const advice =
      cause.code === status.UNAUTHENTICATED
        ? `refused the API key. Set NEVERLOST_API_KEY to a current key of your tenant`
        : `did not answer. Check that neverlost is running, that NEVERLOST_GATEWAY is its gateway ` +
          `(not its API), and that it ${tls ? 'has TLS, with a certificate that NEVERLOST_TLS_CA vouches for' : 'has no TLS (else write https://)'}`;
    return new SetupError(`The gateway at ${address} ${advice}. (${cause.details})`);
  } finally {
    await connection.close();
  }
}
