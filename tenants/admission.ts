import type { Client } from '@temporalio/client';
import { LRUCache } from 'lru-cache';
import type { Usage } from '../domain/api/tenant';
import type { Tenant } from '../domain/tenant';
import { ATTRIBUTES } from '../temporal-config/names';
import { aside, inList, IS_RUNNING, ofType, where } from '../temporal-config/visibility';
import { type Counted, Tally } from './admission-tally';

const KEPT_TENANTS = 20_000;

export type CountedQuota = keyof Usage;

const REMEDIES: Record<CountedQuota, string> = {
  activeSchedules: 'pause or delete a schedule',
  subMinuteSchedules: 'slow down, pause or delete a schedule that fires more than once a minute',
  pendingJobs: 'cancel a job, wait for one to end',
};

export class QuotaExceededError extends Error {
  override readonly name = 'QuotaExceededError';

  constructor(
    readonly quota: CountedQuota,
    readonly limit: number,
  ) {
    super(`The quota ${quota} of ${limit} is used up: ${REMEDIES[quota]}, or ask the admin to raise it`);
  }
}

function countedOf(tenantId: string): Record<CountedQuota, Counted> {
  const active = [inList('schedule', tenantId, 'ACTIVE'), aside(IS_RUNNING)];
  const isJob = aside(`${ATTRIBUTES.jobId.name} IS NOT NULL`);
  return {
    activeSchedules: { holding: active },
    subMinuteSchedules: { holding: [...active, aside(`${ATTRIBUTES.subMinute.name} = true`)] },
    pendingJobs: {
      holding: [inList('run', tenantId, 'OPEN'), isJob, aside(IS_RUNNING)],
      gone: [ofType('run'), where('state', '!=', 'OPEN')],
    },
  };
}

export interface Write<Result> {
  workflowId: string;
  /** The quotas that the workflow will count against. */
  wants: CountedQuota[];
  /** Those that it counts against already. It keeps them even past a quota that has been lowered. */
  has?: CountedQuota[];
  perform(): Promise<Result>;
  /** Those that it counts against afterwards. */
  holds(result: Result): CountedQuota[];
}

/** Keeps tenants within the quotas that are counts. */
export class Admission {
  private readonly tallies = new LRUCache<string, Record<CountedQuota, Tally>>({
    max: KEPT_TENANTS,
    memoMethod: (tenantId) => {
      const { activeSchedules, subMinuteSchedules, pendingJobs } = countedOf(tenantId);
      return {
        activeSchedules: new Tally(this.client, activeSchedules),
        subMinuteSchedules: new Tally(this.client, subMinuteSchedules),
        pendingJobs: new Tally(this.client, pendingJobs),
      };
    },
  });

  constructor(private readonly client: Client) {}

  /** Performs the write if there is room for it. Throws QuotaExceededError if not. */
  async admit<Result>({ id, quotas }: Tenant, write: Write<Result>): Promise<Result> {
    const { workflowId, wants, has = [] } = write;
    const tallies = this.tallies.memo(id);
    const claimed: CountedQuota[] = [];
    let holds = has;
    try {
      for (const quota of wants) {
        const limit = has.includes(quota) ? Infinity : quotas[quota];
        if (!(await tallies[quota].claim(workflowId, limit))) throw new QuotaExceededError(quota, limit);
        claimed.push(quota);
      }
      // A write that fails may have applied.
      holds = [...has, ...wants];
      const result = await write.perform();
      holds = write.holds(result);
      return result;
    } finally {
      for (const quota of claimed) tallies[quota].settle(workflowId, holds.includes(quota));
      const freed = has.filter((quota) => !claimed.includes(quota) && !holds.includes(quota));
      this.release(id, workflowId, freed);
    }
  }

  /** Says that a workflow has stopped counting, so that its room is free before visibility shows it. */
  release(tenantId: string, workflowId: string, quotas: CountedQuota[]): void {
    for (const quota of quotas) this.tallies.memo(tenantId)[quota].note(workflowId, false);
  }

  async usage(tenantId: string): Promise<Usage> {
    const tallies = this.tallies.memo(tenantId);
    const [activeSchedules, subMinuteSchedules, pendingJobs] = await Promise.all([
      tallies.activeSchedules.exactUse(),
      tallies.subMinuteSchedules.exactUse(),
      tallies.pendingJobs.exactUse(),
    ]);
    return { activeSchedules, subMinuteSchedules, pendingJobs };
  }
}
