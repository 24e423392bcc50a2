import type { Client } from '@temporalio/client';
import { listTenants } from './store';

/** Each miss adds this much debt, which time pays off: twenty a second go on for ever. */
const MISS_COST_MS = 50;
const ALLOWED_DEBT_MS = 1000;
const REFRESH_EVERY_MS = 2000;
/** Covers visibility's lag, and the skew between our clock and Temporal's. */
const REFRESH_OVERLAP_MS = 5 * 60_000;

/**
 * Says whether an id is worth a Describe. Any id is, until too many turn out to be nobody's. From
 * then on only known ids are, and visibility keeps those complete: made-up keys cost Temporal one
 * list every two seconds, and lock no real tenant out.
 */
export class TenantRoster {
  private readonly ids = new Set<string>();
  private debtPaidAt = 0;
  private refresh?: { startedAt: number; done: Promise<void> };
  private completeUntil?: number;

  constructor(private readonly client: Client) {}

  async mayExist(id: string): Promise<boolean> {
    if (this.ids.has(id) || this.debtPaidAt - performance.now() < ALLOWED_DEBT_MS) return true;
    if (!this.refresh || performance.now() - this.refresh.startedAt > REFRESH_EVERY_MS) {
      this.refresh = { startedAt: performance.now(), done: this.learnNewIds() };
    }
    await this.refresh.done;
    return this.ids.has(id);
  }

  found(id: string): void {
    this.ids.add(id);
  }

  missed(): void {
    this.debtPaidAt = Math.max(this.debtPaidAt, performance.now()) + MISS_COST_MS;
  }

  private async learnNewIds(): Promise<void> {
    const startedAt = Date.now();
    const startedAfter = this.completeUntil;
    let pageToken: string | undefined;
    do {
      const page = await listTenants(this.client, { limit: 1000, pageToken, startedAfter });
      for (const { id } of page.tenants) this.ids.add(id);
      pageToken = page.nextPageToken;
    } while (pageToken);
    this.completeUntil = startedAt - REFRESH_OVERLAP_MS;
  }
}
