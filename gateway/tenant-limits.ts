import { status } from '@grpc/grpc-js';
import pLimit from 'p-limit';
import type { Tenant } from '../domain/tenant';
import { DispatchBucket, type Rate } from './dispatch-bucket';
import { HerdHold } from './herd-hold';
import { Refusal } from './refusal';

/** One tenant's heartbeats and reports take turns, so a flood of them queues behind itself and not others. */
const WRITES_AT_ONCE = 32;
/** With more waiting, the tenant gets no new runs, or reports would pile up until their runs timed out and ran again. */
const MAX_WAITING_WRITES = 256;
/** With the limit on one message, these bound the memory that a tenant can make a gateway use. */
const READS_AT_ONCE = 8;
const MAX_HELD_BYTES = 64 * 1024 * 1024;
const MAX_CALLS = 20_000;

function tooMuchUnderWay(): Refusal {
  return new Refusal(status.RESOURCE_EXHAUSTED, 'The tenant has too many reports under way', 1);
}

/** What one gateway lets one tenant have under way. */
export class TenantLimits {
  readonly bucket: DispatchBucket;
  readonly herd = new HerdHold();
  readonly write = pLimit(WRITES_AT_ONCE);
  private readonly reads = pLimit(READS_AT_ONCE);
  private heldBytes = 0;
  private calls = 0;
  private openPolls = 0;

  constructor(
    tenant: Tenant,
    private readonly replicas: number,
  ) {
    this.bucket = new DispatchBucket(this.shareOf(tenant));
  }

  get isBehindOnWrites(): boolean {
    return this.write.pendingCount > MAX_WAITING_WRITES;
  }

  async poll<T>(tenant: Tenant, poll: () => Promise<T>): Promise<T> {
    const limit = tenant.quotas.openPolls;
    if (this.openPolls >= limit) {
      const message = `The tenant has ${limit} polls open, which is its openPolls quota: run fewer pollers`;
      throw new Refusal(status.RESOURCE_EXHAUSTED, message, 1);
    }
    this.bucket.setRate(this.shareOf(tenant));
    this.openPolls += 1;
    try {
      return await poll();
    } finally {
      this.openPolls -= 1;
    }
  }

  /** Reads a request in its turn, and counts it until it has been served. */
  async receive<T>(read: () => Promise<Buffer>, serve: (request: Buffer) => Promise<T>): Promise<T> {
    if (this.calls >= MAX_CALLS + this.openPolls) throw tooMuchUnderWay();
    let bytes = 0;
    this.calls += 1;
    try {
      const request = await this.reads(read);
      bytes = request.length;
      this.heldBytes += bytes;
      if (this.heldBytes > MAX_HELD_BYTES) throw tooMuchUnderWay();
      return await serve(request);
    } finally {
      this.heldBytes -= bytes;
      this.calls -= 1;
    }
  }

  private shareOf({ quotas }: Tenant): Rate {
    const { dispatchPerSecond, dispatchBurst } = quotas;
    return {
      perSecond: dispatchPerSecond / this.replicas,
      burst: Math.max(1, dispatchBurst / this.replicas),
    };
  }
}
