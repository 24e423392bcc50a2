import { setTimeout as sleep } from 'node:timers/promises';
import { status } from '@grpc/grpc-js';
import {
  Client,
  Connection,
  type ConnectionOptions,
  defaultGrpcRetryOptions,
  isGrpcServiceError,
  makeGrpcRetryInterceptor,
} from '@temporalio/client';
import { loadClientConnectConfig } from '@temporalio/envconfig';
import type { Log } from './log';
import { StartError } from './start-error';

const CONNECT_PATIENCE_MS = 60_000;
const PROBE_TIMEOUT_MS = 5000;

/** Where Temporal is, in a form that both the client and the worker accept. */
export interface TemporalTarget {
  namespace: string;
  connectionOptions: Pick<ConnectionOptions, 'tls' | 'metadata'> & { address: string; apiKey?: string };
}

/** A server with no TLS and no key, such as the embedded one. */
export function localTarget(address: string, namespace = 'default'): TemporalTarget {
  return { namespace, connectionOptions: { address } };
}

/** The cluster at `address`, with the namespace, TLS and API key of Temporal's standard variables. */
export function clusterTarget(address: string, env: NodeJS.ProcessEnv): TemporalTarget {
  try {
    const { namespace, connectionOptions } = loadClientConnectConfig({
      overrideEnvVars: env as Record<string, string>,
    });
    const { tls, metadata, apiKey } = connectionOptions;
    return { namespace: namespace || 'default', connectionOptions: { address, tls, metadata, apiKey } };
  } catch (error) {
    throw new StartError(`The TEMPORAL_* settings cannot be used: ${(error as Error).message}`);
  }
}

/** A client that connects on first use. Close it with `client.connection.close()`. */
export function createClient({ namespace, connectionOptions }: TemporalTarget): Client {
  const connection = Connection.lazy({
    ...connectionOptions,
    // gRPC's own backoff grows to two minutes, and every call fails until it has passed.
    channelArgs: {
      'grpc.initial_reconnect_backoff_ms': 100,
      'grpc.max_reconnect_backoff_ms': 800,
      'grpc.enable_channelz': 0,
      // A page of failed runs, with their errors, is larger than the default of 4 MiB.
      'grpc.max_receive_message_length': 256 * 1024 * 1024,
    },
    // Enough to ride out a reconnection. The SDK's default keeps a caller waiting for half a minute.
    interceptors: [
      makeGrpcRetryInterceptor(defaultGrpcRetryOptions({ maxAttempts: 4, maxIntervalMs: () => 500 })),
    ],
  });
  return new Client({ connection, namespace });
}

/** The gRPC status behind an error, however the SDK wrapped it. */
export function grpcCodeOf(error: unknown): status | undefined {
  if (isGrpcServiceError(error)) return error.code;
  return error instanceof Error ? grpcCodeOf(error.cause) : undefined;
}

/** The cheapest call that Temporal answers. */
export async function probeTemporal(client: Client): Promise<void> {
  await client.withDeadline(Date.now() + PROBE_TIMEOUT_MS, () => client.workflowService.getSystemInfo({}));
}

/** Waits for a server that may be starting beside us. */
export async function waitForTemporal(client: Client, target: TemporalTarget, log: Log): Promise<void> {
  const { address } = target.connectionOptions;
  const giveUpAt = Date.now() + CONNECT_PATIENCE_MS;
  for (let attempt = 1; ; attempt++) {
    try {
      return await probeTemporal(client);
    } catch (error) {
      const code = grpcCodeOf(error);
      const reason = (error as Error).message;
      if ((code !== status.UNAVAILABLE && code !== status.DEADLINE_EXCEEDED) || Date.now() > giveUpAt) {
        throw new StartError(
          `Cannot use Temporal at ${address}: ${reason}\nCheck TEMPORAL_ADDRESS, TEMPORAL_API_KEY and the TEMPORAL_TLS settings.`,
        );
      }
      if (attempt === 1) log.warn({ address, reason }, 'Waiting for Temporal');
      await sleep(200);
    }
  }
}
