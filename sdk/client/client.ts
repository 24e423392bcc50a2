import { Admin } from './admin';
import type { Alert, AlertQuery, Health, Preview, PreviewRequest } from './api';
import { Collection } from './collection';
import type { Handlers } from './handlers';
import type { Answer } from './retry';
import { Jobs, Runs } from './runs';
import { Backfills, Schedules } from './schedules';
import { Queues, Tenant } from './tenant';
import { type Call, type CallOptions, type ClientOptions, type Method, Transport } from './transport';

/** The REST API. Given `typeof handlers`, it checks each `handler` and `payload` against them. */
export class NeverlostClient<H = Handlers> {
  readonly url: string;
  readonly schedules: Schedules<H>;
  readonly backfills: Backfills;
  readonly jobs: Jobs<H>;
  readonly runs: Runs;
  readonly queues: Queues;
  readonly alerts: Collection<Alert, AlertQuery>;
  readonly tenant: Tenant;
  readonly admin: Admin;
  private readonly transport: Transport;

  constructor(options: ClientOptions) {
    const transport = new Transport(options);
    this.transport = transport;
    this.url = transport.url;
    this.schedules = new Schedules(transport);
    this.backfills = new Backfills(transport);
    this.jobs = new Jobs(transport);
    this.runs = new Runs(transport);
    this.queues = new Queues(transport);
    this.alerts = new Collection(transport, '/v1/alerts');
    this.tenant = new Tenant(transport);
    this.admin = new Admin(transport);
  }

  /** The next fires of a timing. It saves nothing. */
  preview(body: PreviewRequest, options?: CallOptions): Promise<Preview> {
    return this.transport.json('POST', '/v1/preview', { ...options, body });
  }

  health(options?: CallOptions): Promise<Health> {
    return this.transport.json('GET', '/healthz', options);
  }

  /** Fails with `unavailable` at once if the platform is not ready. */
  ready(options?: CallOptions): Promise<Health> {
    return this.transport.json('GET', '/readyz', { ...options, isRepeatable: false });
  }

  openApi(options?: CallOptions): Promise<Record<string, unknown>> {
    return this.transport.json('GET', '/openapi.json', options);
  }

  /** Any call, with the same retries and errors, for when its status or headers matter. */
  request(method: Method, route: `/${string}`, call?: Call): Promise<Answer> {
    return this.transport.request(method, route, call);
  }
}
