import type {
  Audit,
  AuditQuery,
  Backfill,
  BackfillRequest,
  PauseRequest,
  ResumeRequest,
  Run,
  RunNowRequest,
  Schedule,
  ScheduleQuery,
  ScheduleRequest,
} from './api';
import { Collection } from './collection';
import type { Addressed, PayloadOf } from './handlers';
import { type Call, type CallOptions, keyed, type KeyedCallOptions, path, type Transport } from './transport';

export interface ConditionalCallOptions extends CallOptions {
  /** The `etag` that was read. If the schedule has changed since, the call fails with `precondition_failed`. */
  ifMatch?: string;
}

function conditional({ ifMatch, signal }: ConditionalCallOptions = {}): Call {
  return { signal, headers: { 'if-match': ifMatch } };
}

export class Schedules<H> extends Collection<Schedule, ScheduleQuery> {
  constructor(transport: Transport) {
    super(transport, '/v1/schedules');
  }

  /** Creates or replaces. */
  async put(
    id: string,
    body: Addressed<ScheduleRequest, H>,
    options?: ConditionalCallOptions,
  ): Promise<Schedule> {
    return this.transport.json('PUT', path`/v1/schedules/${id}`, { ...conditional(options), body });
  }

  async get(id: string, options?: CallOptions): Promise<Schedule> {
    return this.transport.json('GET', path`/v1/schedules/${id}`, options);
  }

  async delete(id: string, options?: ConditionalCallOptions): Promise<void> {
    await this.transport.request('DELETE', path`/v1/schedules/${id}`, conditional(options));
  }

  async pause(id: string, body: PauseRequest = {}, options?: ConditionalCallOptions): Promise<Schedule> {
    return this.transport.json('POST', path`/v1/schedules/${id}/pause`, { ...conditional(options), body });
  }

  async resume(id: string, body: ResumeRequest = {}, options?: ConditionalCallOptions): Promise<Schedule> {
    return this.transport.json('POST', path`/v1/schedules/${id}/resume`, { ...conditional(options), body });
  }

  async runNow(
    id: string,
    body: RunNowRequest & { payload?: PayloadOf<H[keyof H]> } = {},
    options?: KeyedCallOptions,
  ): Promise<Run> {
    return this.transport.json('POST', path`/v1/schedules/${id}/runs`, { ...keyed(options), body });
  }

  async audit(id: string, query?: AuditQuery, options?: CallOptions): Promise<Audit> {
    return this.transport.json('GET', path`/v1/schedules/${id}/audit`, { ...options, query });
  }
}

export class Backfills {
  constructor(private readonly transport: Transport) {}

  async create(scheduleId: string, body: BackfillRequest, options?: KeyedCallOptions): Promise<Backfill> {
    return this.transport.json('POST', path`/v1/schedules/${scheduleId}/backfills`, {
      ...keyed(options),
      body,
    });
  }

  async *list(scheduleId: string, options?: CallOptions): AsyncGenerator<Backfill> {
    yield* this.transport.items<Backfill>(path`/v1/schedules/${scheduleId}/backfills`, {}, options);
  }

  async get(scheduleId: string, id: string, options?: CallOptions): Promise<Backfill> {
    return this.transport.json('GET', path`/v1/schedules/${scheduleId}/backfills/${id}`, options);
  }

  async cancel(scheduleId: string, id: string, options?: CallOptions): Promise<Backfill> {
    return this.transport.json('POST', path`/v1/schedules/${scheduleId}/backfills/${id}/cancel`, options);
  }
}
