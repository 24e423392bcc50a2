import { setMaxListeners } from 'node:events';
import { isIPv6 } from 'node:net';
import { promisify } from 'node:util';
import {
  type sendUnaryData,
  Server,
  ServerCredentials,
  type ServerReadableStream,
  status,
} from '@grpc/grpc-js';
import { type Client, isGrpcServiceError } from '@temporalio/client';
import { grpc } from '@temporalio/proto';
import type { Tenant } from '../domain/tenant';
import type { Log } from '../temporal-config/log';
import type { TenantDirectory } from '../tenants/directory';
import { bearerKey } from '../tenants/keys';
import type { Herds } from './herds';
import { type Method, METHODS, SERVICE } from './methods';
import { countCall } from './metrics';
import { Refusal, statusOf } from './refusal';
import { TaskTokens } from './task-token';
import { TenantLimits } from './tenant-limits';

/** Far above the limit on results, so that an oversized one still arrives, and is dropped with a note. */
const MAX_MESSAGE_BYTES = 16 * 1024 * 1024;
const READ_TIMEOUT_MS = 10_000;
const DRAIN_MS = 5000;
const { HealthCheckResponse } = grpc.health.v1;
const SERVING = HealthCheckResponse.encode({ status: HealthCheckResponse.ServingStatus.SERVING }).finish();

type Stream = ServerReadableStream<Buffer, Uint8Array>;

export interface GatewayOptions {
  client: Client;
  tenants: TenantDirectory;
  log: Log;
  secret: string;
  previousSecret?: string;
  host: string;
  port: number;
  tls?: { cert: Buffer; key: Buffer };
  /** How many gateways share each tenant's dispatch rate. */
  replicas: number;
  herds: Herds;
}

async function authenticate(tenants: TenantDirectory, stream: Stream): Promise<Tenant> {
  const [header] = stream.metadata.get('authorization');
  const key = bearerKey(header?.toString());
  const tenant = key && (await tenants.authenticate(key));
  if (tenant) return tenant;
  const problem = key ? 'The API key is wrong or has been revoked' : 'No API key was sent';
  throw new Refusal(
    status.UNAUTHENTICATED,
    `${problem}: give the SDK your tenant's neverlost key as its API key`,
  );
}

function firstMessage(stream: Stream): Promise<Buffer> {
  let timer: NodeJS.Timeout;
  return new Promise<Buffer | undefined>((resolve) => {
    timer = setTimeout(resolve, stream.cancelled ? 0 : READ_TIMEOUT_MS, undefined);
    stream.once('data', resolve).once('end', resolve).once('close', resolve);
  }).then((message) => {
    clearTimeout(timer);
    if (!message) throw new Refusal(status.INVALID_ARGUMENT, 'The call carried no whole message');
    return message;
  });
}

/** The one door through which tenants' workers reach their queues. It holds nothing that a restart could lose. */
export async function startGateway(options: GatewayOptions): Promise<{ stop(): Promise<void> }> {
  const { client, tenants, log, host, port, tls, herds } = options;
  const tokens = new TaskTokens(options.secret, options.previousSecret);
  const limitsByTenant = new Map<string, TenantLimits>();
  const waits = new Set<AbortController>();
  let isStopping = false;

  function limitsOf(tenant: Tenant): TenantLimits {
    const limits = limitsByTenant.get(tenant.id) ?? new TenantLimits(tenant, options.replicas);
    limitsByTenant.set(tenant.id, limits);
    return limits;
  }

  async function serve(method: Method, stream: Stream): Promise<Uint8Array> {
    let wait: AbortController | undefined;
    function signal(): AbortSignal {
      if (wait) return wait.signal;
      const controller = (wait = new AbortController());
      // Temporal's client leaves a listener for each call, and one poll can park many runs.
      setMaxListeners(0, controller.signal);
      waits.add(controller);
      stream.once('cancelled', () => waits.has(controller) && controller.abort());
      if (stream.cancelled || isStopping) controller.abort();
      return controller.signal;
    }
    const reauthenticate = (): Promise<Tenant> => authenticate(tenants, stream);
    try {
      const tenant = await reauthenticate();
      const limits = limitsOf(tenant);
      const deadlineAt = Number(stream.getDeadline());
      const call = { client, log, tokens, tenant, limits, herds, reauthenticate, deadlineAt, signal };
      return await limits.receive(
        () => firstMessage(stream),
        (request) => method(call, request),
      );
    } finally {
      if (wait) waits.delete(wait);
    }
  }

  const server = new Server({
    'grpc.max_receive_message_length': MAX_MESSAGE_BYTES,
    'grpc.enable_channelz': 0,
    // A worker that has gone silent must not keep its polls, and the tasks that they would be given.
    'grpc.keepalive_time_ms': 20_000,
    'grpc.keepalive_timeout_ms': 20_000,
  });
  // Served as client streams, which are the same on the wire, so that the key is checked before a byte is read.
  function register(path: string, handle: (stream: Stream) => Promise<Uint8Array>): void {
    const handler = (stream: Stream, answer: sendUnaryData<Uint8Array>): void => {
      handle(stream).then(
        (response) => {
          countCall(path, status.OK);
          answer(null, response);
        },
        (err: unknown) => {
          if (!(err instanceof Refusal) && !isGrpcServiceError(err))
            log.debug({ err, path }, 'A call failed');
          const refusal = statusOf(err);
          countCall(path, refusal.code);
          answer(refusal);
        },
      );
    };
    server.register(
      path,
      handler,
      (bytes: Uint8Array) => Buffer.from(bytes),
      (bytes) => bytes,
      'clientStream',
    );
  }
  for (const [name, method] of Object.entries(METHODS)) {
    register(`/${SERVICE}/${name}`, (stream) => serve(method, stream));
  }
  register('/grpc.health.v1.Health/Check', () => Promise.resolve(SERVING));

  const credentials = tls
    ? ServerCredentials.createSsl(null, [{ cert_chain: tls.cert, private_key: tls.key }])
    : ServerCredentials.createInsecure();
  await promisify(server.bindAsync.bind(server))(`${isIPv6(host) ? `[${host}]` : host}:${port}`, credentials);

  return {
    /** Open polls are answered empty, and reports under way are finished. */
    async stop() {
      isStopping = true;
      for (const { herd } of limitsByTenant.values()) herd.open();
      const drained = promisify(server.tryShutdown.bind(server))();
      for (const wait of waits) wait.abort();
      const timer = setTimeout(() => server.forceShutdown(), DRAIN_MS);
      await drained.finally(() => clearTimeout(timer));
    },
  };
}
