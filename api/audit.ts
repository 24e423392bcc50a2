import { setTimeout as sleep } from 'node:timers/promises';
import { type Audit, auditQuerySchema, auditSchema } from '../domain/api/audit';
import { toInstant } from '../domain/instant';
import { auditOf, beginsMidChain, type Findings } from '../domain/ledger/audit';
import type { Span } from '../domain/ledger/tally';
import { MAX_LEAD_MS } from '../domain/run/lead';
import type { ScheduleState } from '../domain/schedule/state';
import { activePeriods } from '../domain/schedule/timeline';
import { withinDeadline } from '../temporal-config/deadline';
import { retentionMsOf } from '../temporal-config/namespace';
import { AuditRecords } from './audit-records';
import { found, invalidField, unavailable } from './problem';
import { READ_DEADLINE_MS, route, type TenantContext } from './route';
import { StoredSchedule } from './schedule-store';
import { scheduleParams } from './schedules';

const MAX_RECORDS = 50_000;
const AUDIT_DEADLINE_MS = 60_000;
const REREAD_AFTER_MS = 1000;
const MAX_REREADS = 8;

/** With no `from`, the range is cut short until it fits. */
async function boundedSpan(records: AuditRecords, span: Span, from: string | undefined): Promise<Span> {
  const count = await records.count(span);
  if (count <= MAX_RECORDS) return span;
  if (from === undefined) {
    return boundedSpan(records, { ...span, afterAt: Math.round((span.afterAt + span.throughAt) / 2) }, from);
  }
  const message = `begins a range of ${count} records, and one audit reads ${MAX_RECORDS}: ask for a shorter range`;
  throw invalidField('from', from, message);
}

/** A fire is called unaccounted only after a second read, and never while visibility is seen to be behind. */
async function examine(
  records: AuditRecords,
  state: ScheduleState,
  span: Span,
  now: number,
): Promise<Findings> {
  const chained = activePeriods(state, now).find((period) => beginsMidChain(period, span));
  if (chained) await records.readNearest(span.afterAt, chained.afterAt);
  await records.read(span);
  const audit = (): Findings => auditOf(state, records.entries(now), span, now);

  for (let rereads = 0; ; rereads += 1) {
    const behind = await records.readUnlisted(span);
    let findings = audit();
    // A record that covers the last fires of the range has its own instant after the range.
    if (findings.gaps.at(-1)?.throughAt === span.throughAt) {
      await records.readNearest(span.throughAt, Math.max(now, state.cursorAt));
      findings = audit();
    }
    const [gap] = findings.gaps;
    if (!gap || (rereads > 0 && behind.length === 0)) return findings;
    if (rereads === MAX_REREADS) throw unavailable('The list of runs is behind: ask again');
    await sleep(REREAD_AFTER_MS);
    await records.read({ ...span, afterAt: Math.min(gap.afterAt, ...behind.map((at) => at - 1)) });
  }
}

async function auditSchedule(context: TenantContext, id: string, from?: string, to?: string): Promise<Audit> {
  const { client, tenant } = context;
  const stored = new StoredSchedule(client, tenant.id, id);
  // Taken before the state, so that no change which the state lacks is inside the range.
  const now = Date.now();
  const [described, retentionMs] = await withinDeadline(client, READ_DEADLINE_MS, () =>
    Promise.all([stored.liveState(), retentionMsOf(client)]),
  );
  const state = found(described, 'schedule', id);

  // Retention counts from a run's end, and a run that was cancelled while staged ended before its instant.
  const reachAt = Math.max(state.timelineFromAt, now - retentionMs + MAX_LEAD_MS);
  const toAt = Math.min(to === undefined ? now : Date.parse(to), now);
  const fromAt = Math.min(Math.max(from === undefined ? reachAt : Date.parse(from), reachAt), toAt);
  const records = new AuditRecords(context, state);
  const span = await boundedSpan(records, { afterAt: fromAt - 1, throughAt: toAt - 1 }, from);
  const { gaps, ...findings } = await examine(records, state, span, now);
  return {
    ...findings,
    from: toInstant(span.afterAt + 1),
    to: toInstant(toAt),
    reachesBackTo: toInstant(reachAt),
  };
}

export const auditRoutes = [
  route({
    method: 'get',
    path: '/v1/schedules/{id}/audit',
    auth: 'tenant',
    name: 'auditSchedule',
    summary: "Set the calendar's fires in a range against the history",
    params: scheduleParams,
    query: auditQuerySchema,
    responses: { 200: auditSchema },
    deadlineMs: AUDIT_DEADLINE_MS,
    handle: async (call) => ({
      body: await auditSchedule(call, call.params.id, call.query.from, call.query.to),
    }),
  }),
];
