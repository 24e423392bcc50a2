/** Something that looked wrong once. It is alerted only if it still does some sweeps later. */
export interface Suspect {
  workflowId: string;
  /** Sweeps since the first look. Unlike time, they stand still while the platform is down. */
  sweeps: number;
}

/** Where each of the watchdog's walks through visibility has got to. Plain JSON, of bounded size. */
export interface WatchdogState {
  overdue?: { pageToken?: string; suspects: Array<Suspect & { dueAt: number }> };
  stopped?: { pageToken?: string; closedAfter?: number; nextClosedAfter?: number };
  unclaimed?: {
    pageToken?: string;
    suspects: Suspect[];
    crowded: Array<{ tenantId: string; queue: string }>;
  };
  reclaimed?: { pageToken?: string };
  stalled?: { fromAt: number; toAt?: number; pageToken?: string; lastToAt?: number; againFromAt?: number };
  zones?: ZonesState;
}

export interface ZonesState {
  /** The tz database that every active schedule has been woken under, or will have been after `waking`. */
  version: string;
  waking?: { pageToken?: string; noticedAt: number };
}

export type WatchdogWorkflow = (state: WatchdogState) => Promise<never>;

/** The memo field that holds the tz version of the last complete waking, for the watchdog's successor. */
export const TZ_MEMO = 'tzVersion';
