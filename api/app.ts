import express, { type Express, type NextFunction, type Request, type Response } from 'express';
import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import { withinDeadline } from '../temporal-config/deadline';
import type { Log } from '../temporal-config/log';
import { authenticate } from './auth';
import { readJson } from './body';
import { dashboard } from './dashboard';
import { observeRequest } from './metrics';
import { ApiError, apiErrorOf, shown } from './problem';
import { type Answer, READ_DEADLINE_MS, type Route, type Services, WRITE_DEADLINE_MS } from './route';
import { Share } from './share';
import { validated } from './validation';

const KEPT_SHARES = 20_000;
const OUTAGE_LOGGED_EVERY_MS = 10_000;
const NO_FIELDS = z.strictObject({});

function send(response: Response, { status = 200, body, headers = {} }: Answer): void {
  response
    .status(status)
    .set({ 'Cache-Control': 'no-store', 'X-Content-Type-Options': 'nosniff', ...headers });
  if (body === undefined || response.get('Content-Type')) response.send(body);
  else response.json(body);
}

function errorHandler(log: Log): express.ErrorRequestHandler {
  let outageLoggedAt = -Infinity;
  return (error: unknown, request: Request, response: Response, _next: NextFunction) => {
    const { problem, headers } = apiErrorOf(error);
    const call = {
      tenantId: response.locals.tenantId as unknown,
      method: request.method,
      route: (request.route as { path?: string } | undefined)?.path,
    };
    if (problem.code === 'internal') log.error({ ...call, err: error }, 'A request failed');
    if (problem.code === 'unavailable' && performance.now() - outageLoggedAt > OUTAGE_LOGGED_EVERY_MS) {
      outageLoggedAt = performance.now();
      log.warn({ ...call, reason: String(error) }, 'Requests are answered with 503');
    }
    send(response, {
      status: problem.status,
      body: JSON.stringify(problem),
      headers: { ...headers, 'Content-Type': 'application/problem+json' },
    });
  };
}

async function inputOf(route: Route, request: Request, response: Response): Promise<object> {
  // A browser adds parameters of its own to a page's address, and a probe may too.
  const querySchema = route.query ?? (route.auth === 'none' ? undefined : NO_FIELDS);
  const bodySchema = route.body ?? (route.method === 'get' ? undefined : NO_FIELDS);
  return {
    params: route.params && validated(route.params, request.params, 'path'),
    query: querySchema && validated(querySchema, request.query, 'query'),
    headers: route.headers && validated(route.headers, request.headers, 'headers'),
    body: bodySchema && validated(bodySchema, await readJson(request, response, route.maxBodyBytes), 'body'),
  };
}

export function createApp(routes: Route[], services: Services, adminKey: string): Express {
  const { client, tenants } = services;
  const shares = new LRUCache<string, Share>({ max: KEPT_SHARES, memoMethod: () => new Share(client) });

  async function answer(route: Route, request: Request, response: Response): Promise<Answer> {
    observeRequest(route, response);
    const tenant =
      route.auth === 'none'
        ? undefined
        : await authenticate({ tenants, adminKey }, route.auth, request.headers.authorization);
    response.locals.tenantId = tenant?.id;
    const share = shares.memo(tenant?.id ?? `~${route.auth}`);
    if (tenant) share.charge(tenant.quotas);

    // The body is read only in its turn, so the requests that wait take no memory.
    const handle = async (): Promise<Answer> => {
      if (request.socket.destroyed) return {};
      const input = await inputOf(route, request, response);
      const call = { ...services, ...input, tenant, fanOut: share.fanOut.bind(share) };
      const deadlineMs = route.deadlineMs ?? (route.method === 'get' ? READ_DEADLINE_MS : WRITE_DEADLINE_MS);
      return withinDeadline(client, deadlineMs, async () =>
        route.handle(call as Parameters<Route['handle']>[0]),
      );
    };
    return route.auth === 'none' ? handle() : share.serve(handle);
  }

  const app = express().disable('x-powered-by').disable('etag');
  for (const path of new Set(routes.map((route) => route.path))) {
    const rows = routes.filter((route) => route.path === path);
    const entry = app.route(path.replace(/\{(\w+)\}/g, ':$1'));
    for (const route of rows) {
      entry[route.method](async (request, response) =>
        send(response, await answer(route, request, response)),
      );
    }
    const allowed = rows.map(({ method }) => method.toUpperCase()).join(', ');
    entry.all(({ method }) => {
      throw new ApiError(
        'method_not_allowed',
        `${path} takes ${allowed}, not ${method}`,
        {},
        { Allow: allowed },
      );
    });
  }
  app.use(dashboard);
  app.use(({ path }) => {
    throw new ApiError('not_found', `There is no path ${shown(path)}: /docs lists them all`);
  });
  return app.use(errorHandler(services.log));
}
