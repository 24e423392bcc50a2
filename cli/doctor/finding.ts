export interface Finding {
  check: string;
  says: string;
  /** What to do. Present only if something is wrong. */
  fix?: string;
}

/** A reading of another machine's clock, taken at some moment between two readings of ours. */
export interface ClockReading {
  askedAt: number;
  theirs: number;
  answeredAt: number;
}

/** A quarter of the promised lag. */
const MAX_SKEW_MS = 500;
/** The database has had a release in the first half of nearly every year. */
const TZ_STALE_FROM_MONTH = 6;

/** Counts only the skew that a slow answer cannot explain. */
export function judgeClock(whose: string, { askedAt, theirs, answeredAt }: ClockReading): Finding {
  const skewMs = Math.round(theirs - Math.min(Math.max(theirs, askedAt), answeredAt));
  if (Math.abs(skewMs) <= MAX_SKEW_MS) return { check: 'clock', says: `${whose} agrees with this machine.` };
  return {
    check: 'clock',
    says: `${whose} is ${Math.abs(skewMs)} ms ${skewMs > 0 ? 'ahead of' : 'behind'} this machine.`,
    fix: "Run NTP on both. Runs fire by the Temporal server's clock, and a job's delay counts by the API's.",
  };
}

/** A release is named for its year, which is all that can be known of its age with no network. */
export function judgeTzAge(version: string, now: number): Finding {
  const isStale = now >= Date.UTC(Number.parseInt(version) + 1, TZ_STALE_FROM_MONTH);
  return {
    check: 'tz data',
    says: `Release ${version}${isStale ? ' is over six months old' : ''}.`,
    fix: isStale ? 'Update moment-timezone and restart every process: see docs/upkeep.md.' : undefined,
  };
}

/** `values` has an entry for each process. */
export function judgeAgreement(check: string, values: Map<string, string>, fix: string): Finding {
  if (new Set(values.values()).size === 1)
    return { check, says: `The same in ${[...values.keys()].join(', ')}.` };
  return { check, says: `Not the same: ${[...values].map((entry) => entry.join(' has ')).join(', ')}.`, fix };
}
