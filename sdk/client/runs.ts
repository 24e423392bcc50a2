import type { JobBatchResult, JobQuery, JobRequest, Run, RunQuery } from './api';
import { Collection } from './collection';
import type { Addressed } from './handlers';
import { type CallOptions, keyed, type KeyedCallOptions, path, type Transport } from './transport';

type Job<H> = Addressed<Omit<JobRequest, 'runAt'> & { runAt?: string | Date }, H>;

/** A job answers as its run. */
export class Jobs<H> extends Collection<Run, JobQuery> {
  constructor(transport: Transport) {
    super(transport, '/v1/jobs');
  }

  /** Creates the job or, until it is due, replaces it. */
  async put(id: string, body: Job<H>, options?: CallOptions): Promise<Run> {
    return this.transport.json('PUT', path`/v1/jobs/${id}`, { ...options, body });
  }

  /** 1,000 at most. Each job is accepted or refused by itself: check every item's `status`. */
  putMany(jobs: Array<Job<H> & { id: string }>, options?: CallOptions): Promise<JobBatchResult> {
    return this.transport.json('POST', '/v1/jobs', { ...options, body: { jobs } });
  }

  async get(id: string, options?: CallOptions): Promise<Run> {
    return this.transport.json('GET', path`/v1/jobs/${id}`, options);
  }

  /** The state is `CANCELED`, unless an attempt is running: then its worker is being told. */
  async cancel(id: string, options?: CallOptions): Promise<Run> {
    return this.transport.json('POST', path`/v1/jobs/${id}/cancel`, options);
  }
}

export class Runs extends Collection<Run, RunQuery> {
  constructor(transport: Transport) {
    super(transport, '/v1/runs');
  }

  async get(id: string, options?: CallOptions): Promise<Run> {
    return this.transport.json('GET', path`/v1/runs/${id}`, options);
  }

  /** The state is `CANCELED`, unless an attempt is running: then its worker is being told. */
  async cancel(id: string, options?: CallOptions): Promise<Run> {
    return this.transport.json('POST', path`/v1/runs/${id}/cancel`, options);
  }

  /** A new run from one that failed, or was cancelled, missed or skipped. */
  async retry(id: string, options?: KeyedCallOptions): Promise<Run> {
    return this.transport.json('POST', path`/v1/runs/${id}/retry`, keyed(options));
  }
}
