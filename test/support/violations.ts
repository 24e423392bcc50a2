import { toInstant } from '../../domain/instant';
import type { Trigger } from '../../domain/run/run';
import type { Period } from '../../domain/schedule/state';
import type { Entry } from '../../domain/ledger/entry';
import { type Span, tally } from '../../domain/ledger/tally';

/** An entry, with what was seen of it from outside. */
export interface Observed extends Entry {
  trigger: Trigger;
  /** When a worker first had it. */
  startedAt?: number;
  /** While it was open, by any clock that never steps back. `alone` if it had to find no other run open. */
  open?: { fromAt: number; untilAt: number; alone: boolean };
}

export interface Account {
  /** When the schedule was due to fire. Jobs have none. */
  periods: Period[];
  entries: Observed[];
  /** The ids of runs that a caller was told of. */
  accepted: string[];
  /** The part of the calendar to judge, if not all of it. */
  span?: Span;
}

export interface Violation {
  rule: 'missing' | 'twice' | 'no_fire' | 'early' | 'overlap' | 'lost';
  detail: string;
}

function historyViolations({ periods, entries, span }: Account): Violation[] {
  const scheduled = entries.filter(({ trigger }) => trigger === 'SCHEDULE');
  const { fires, gaps, repeats, strays } = tally(periods, scheduled, span);
  return [
    ...gaps.map(({ afterAt, throughAt }): Violation => {
      const from = toInstant(fires.next(afterAt) ?? afterAt);
      return { rule: 'missing', detail: `${fires.count(afterAt, throughAt)} with no record, from ${from}` };
    }),
    ...repeats.map(({ id }): Violation => ({ rule: 'twice', detail: `${id} repeats another record` })),
    ...strays.map(({ id }): Violation => ({ rule: 'no_fire', detail: `${id} is not on the calendar` })),
  ];
}

function overlapViolations(entries: Observed[]): Violation[] {
  const opened = entries.filter(
    (entry): entry is Observed & Required<Pick<Observed, 'open'>> => !!entry.open,
  );
  const violations: Violation[] = [];
  let longest: (typeof opened)[number] | undefined;
  for (const run of opened.sort((a, b) => a.open.fromAt - b.open.fromAt)) {
    if (longest && run.open.alone && run.open.fromAt < longest.open.untilAt) {
      violations.push({ rule: 'overlap', detail: `${run.id} began while ${longest.id} was open` });
    }
    if (!longest || run.open.untilAt > longest.open.untilAt) longest = run;
  }
  return violations;
}

/**
 * The ledger. A schedule's history adds up to exactly its fires, nothing is early, a run that must be
 * alone is, and nothing that was accepted is lost. An account that keeps all four has no violations.
 */
export function violationsOf(account: Account): Violation[] {
  const { entries, accepted } = account;
  const violations = [...historyViolations(account), ...overlapViolations(entries)];
  const lost = new Set(accepted);
  for (const { id, startedAt = Infinity, scheduledAt, dueAt } of entries) {
    const earlyMs = Math.max(scheduledAt, dueAt) - startedAt;
    if (earlyMs > 0) violations.push({ rule: 'early', detail: `${id} started ${earlyMs} ms early` });
    lost.delete(id);
  }
  for (const id of lost) violations.push({ rule: 'lost', detail: `${id} was accepted and has no record` });
  return violations;
}
