import { status } from '@grpc/grpc-js';
import pLimit from 'p-limit';
import type { Tenant } from '../domain/tenant';
import { DispatchBucket, type Rate } from './dispatch-bucket';
import { Refusal } from './refusal';

/** One tenant's heartbeats and reports take turns, so a flood of them queues behind itself and not others. */
const WRITES_AT_ONCE = 32;
const MAX_WAITING_WRITES = 50_000;

/** What one gateway lets one tenant have under way. */
export class TenantLimits {
  readonly bucket: DispatchBucket;
  private readonly writes = pLimit(WRITES_AT_ONCE);
  private openPolls = 0;

  constructor(
    tenant: Tenant,
    private readonly replicas: number,
  ) {
    this.bucket = new DispatchBucket(this.shareOf(tenant));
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

  write<T>(write: () => Promise<T>): Promise<T> {
    if (this.writes.pendingCount < MAX_WAITING_WRITES) return this.writes(write);
    throw new Refusal(status.RESOURCE_EXHAUSTED, 'The tenant has too many reports under way', 1);
  }

  private shareOf({ quotas }: Tenant): Rate {
    const { dispatchPerSecond, dispatchBurst } = quotas;
    return {
      perSecond: dispatchPerSecond / this.replicas,
      burst: Math.max(1, dispatchBurst / this.replicas),
    };
  }
}
