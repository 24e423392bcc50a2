import type { Client } from '@temporalio/client';
import type { z } from 'zod';
import type { Tenant } from '../domain/tenant';
import type { Log } from '../temporal-config/log';
import type { Admission } from '../tenants/admission';
import type { TenantDirectory } from '../tenants/directory';
import type { Turns } from './turns';

export interface Services {
  client: Client;
  tenants: TenantDirectory;
  admission: Admission;
  turns: Turns;
  log: Log;
  secret: string;
  /** Still accepted, during a rotation. */
  previousSecret?: string;
  webhookAllow: readonly string[];
  isReady: () => boolean;
}

export type Auth = 'none' | 'tenant' | 'admin';

/** What any handler is given, besides its input. */
export interface Context extends Services {
  /** Maps items to calls to Temporal, within the caller's share of them. Each has a deadline of its own. */
  fanOut<Item, Result>(items: Item[], call: (item: Item) => Promise<Result>): Promise<Result[]>;
}

export interface TenantContext extends Context {
  tenant: Tenant;
}

export type Call<A extends Auth, Params, Query, Headers, Body> = (A extends 'tenant'
  ? TenantContext
  : Context) & { params: Params; query: Query; headers: Headers; body: Body };

/** The status is 200 unless it is given. A body is sent as JSON, unless `headers` has a `Content-Type`. */
export interface Answer {
  status?: number;
  body?: unknown;
  headers?: Record<string, string>;
}

interface RouteOf<A extends Auth, Params, Query, Headers, Body> {
  method: 'get' | 'put' | 'post' | 'patch' | 'delete';
  /** As in OpenAPI: `/v1/jobs/{id}`. */
  path: string;
  auth: A;
  /** The operation's id in OpenAPI. */
  name: string;
  summary: string;
  params?: z.ZodType<Params>;
  query?: z.ZodType<Query>;
  /** An object schema whose keys are header names in lower case. */
  headers?: z.ZodType<Headers>;
  /** A missing body is read as `{}`. */
  body?: z.ZodType<Body>;
  /** What OpenAPI says of the body, where the handler checks more than `body` does. */
  describedBody?: z.ZodType;
  exampleBody?: unknown;
  /** For each status of success: the schema of its JSON, another media type, or null for no body. */
  responses: Record<number, z.ZodType | string | null>;
  maxBodyBytes?: number;
  /** For the whole handler. A route that sets a long one gives its single calls short ones. */
  deadlineMs?: number;
  handle(call: Call<A, Params, Query, Headers, Body>): Answer | Promise<Answer>;
}

/** One row of the table from which routing, validation and OpenAPI all come. */
export type Route = RouteOf<Auth, unknown, unknown, unknown, unknown>;

export function route<A extends Auth, Params, Query, Headers, Body>(
  row: RouteOf<A, Params, Query, Headers, Body>,
): Route {
  return row as Route;
}

export const READ_DEADLINE_MS = 5000;
/** A write may wait for the platform worker, and for a run to be withdrawn. */
export const WRITE_DEADLINE_MS = 8000;
