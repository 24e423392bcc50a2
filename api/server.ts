import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import type { Duplex } from 'node:stream';
import { Admission } from '../tenants/admission';
import { createApp } from './app';
import { ApiError } from './problem';
import type { Route, Services } from './route';
import { ROUTES } from './routes';
import { Turns } from './turns';

const DRAIN_MS = 10_000;
/** Longer than a load balancer's, so that it is never we who close a connection that it is about to use. */
const KEEP_ALIVE_MS = 75_000;
const RECEIVE_MS = 60_000;

export interface ApiOptions extends Omit<Services, 'admission' | 'turns'> {
  adminKey: string;
  host: string;
  port: number;
  tls?: { cert: Buffer; key: Buffer };
}

export interface Api {
  /** Takes no new connection, and answers the requests in flight. */
  stop(): Promise<void>;
}

/** Node refuses what it cannot parse before Express sees it, and by itself with an empty answer. */
function refuseUnreadable({ code }: NodeJS.ErrnoException, socket: Duplex): void {
  if (!socket.writable || !code?.startsWith('HPE_')) return void socket.destroy();
  const { problem } =
    code === 'HPE_HEADER_OVERFLOW'
      ? new ApiError('headers_too_large', `The URL and headers must be ${http.maxHeaderSize} bytes at most`)
      : new ApiError('invalid_request', 'The request is not HTTP/1.1: check that its URL is percent-encoded');
  const head = [`HTTP/1.1 ${problem.status} ${problem.title}`, 'Content-Type: application/problem+json'];
  socket.end([...head, 'Connection: close', '', JSON.stringify(problem)].join('\r\n'), () =>
    socket.destroy(),
  );
}

export async function startApi(
  { adminKey, host, port, tls, ...given }: ApiOptions,
  routes: Route[] = ROUTES,
): Promise<Api> {
  const services = { ...given, admission: new Admission(given.client), turns: new Turns() };
  const app = createApp(routes, services, adminKey);
  const options = { keepAliveTimeout: KEEP_ALIVE_MS, requestTimeout: RECEIVE_MS };
  const server = tls ? https.createServer({ ...options, ...tls }, app) : http.createServer(options, app);
  server.on('clientError', refuseUnreadable);
  await once(server.listen({ port, host, backlog: 4096 }), 'listening');

  return {
    async stop() {
      const closed = once(server.close(), 'close');
      server.prependListener('request', (_request, response) => response.setHeader('Connection', 'close'));
      const sweep = setInterval(() => server.closeIdleConnections(), 50);
      const giveUp = setTimeout(() => server.closeAllConnections(), DRAIN_MS);
      await closed;
      clearInterval(sweep);
      clearTimeout(giveUp);
    },
  };
}
