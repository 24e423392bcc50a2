import { status } from '@grpc/grpc-js';
import { Connection, type ConnectionLike, isGrpcServiceError } from '@temporalio/client';
import { NativeConnection } from '@temporalio/worker';
import { SetupError } from '../client/errors';
import { isLoopback } from '../environment';
import type { WorkerSettings } from './options';

const PING_MS = 10_000;

export async function connect(settings: WorkerSettings): Promise<NativeConnection> {
  const { address, apiKey, tls, gateway, log } = settings;
  if (!tls && !isLoopback(gateway)) {
    log.warn(`neverlost: the key goes to ${address} unencrypted. For TLS, write https://${address}`);
  }
  try {
    // Polls and reports are small, and unpacking each would slow a herd.
    return await NativeConnection.connect({ address, apiKey, tls, grpcCompression: { codec: 'none' } });
  } catch (error) {
    throw await diagnosed(error, settings);
  }
}

/** An error if the gateway refuses the key now. An outage is no refusal. */
export async function keyRefusal(
  connection: NativeConnection,
  { address }: WorkerSettings,
): Promise<SetupError | undefined> {
  try {
    await ping(connection);
    return undefined;
  } catch (error) {
    return isGrpcServiceError(error) && error.code === status.UNAUTHENTICATED ? wrongKey(address) : undefined;
  }
}

function wrongKey(address: string): SetupError {
  return new SetupError(
    `The API key is wrong or has been revoked, says the gateway at ${address}. Set NEVERLOST_API_KEY to a current key of your tenant.`,
  );
}

/** A native connection fails with no status code, so the gateway is asked again through one that has them. */
async function diagnosed(error: unknown, { address, apiKey, tls }: WorkerSettings): Promise<unknown> {
  const connection = Connection.lazy({ address, apiKey, tls, interceptors: [] });
  try {
    await ping(connection);
    return error;
  } catch (cause) {
    if (!isGrpcServiceError(cause)) return error;
    if (cause.code === status.UNAUTHENTICATED) return wrongKey(address);
    const security = tls
      ? 'TLS, with a certificate that NEVERLOST_TLS_CA vouches for'
      : 'no TLS (else write https://)';
    return new SetupError(
      `The gateway at ${address} did not answer. Check that neverlost is running, that NEVERLOST_GATEWAY is ` +
        `its gateway (not its API), and that it has ${security}. (${cause.details})`,
    );
  } finally {
    await connection.close();
  }
}

function ping(connection: ConnectionLike): Promise<unknown> {
  return connection.withDeadline(Date.now() + PING_MS, () => connection.workflowService.getSystemInfo({}));
}
