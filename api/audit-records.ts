import { type Entry, entryOfRun } from '../domain/ledger/entry';
import type { Span } from '../domain/ledger/tally';
import { type RunDescription, runOf } from '../domain/run/description';
import { idempotencyKeyOf } from '../domain/schedule/starts';
import type { ScheduleState } from '../domain/schedule/state';
import { withinDeadline } from '../temporal-config/deadline';
import { describeRun, descriptionOf } from '../temporal-config/describe-run';
import {
  aside,
  countExecutions,
  inList,
  listExecutions,
  where,
  whereInstant,
} from '../temporal-config/visibility';
import { type Context, READ_DEADLINE_MS } from './route';

const PAGE_SIZE = 1000;
const NEAREST_ROWS = 100;
/** A run that its schedule has just decided on may not exist yet. */
const START_MS = 5000;

type Listed = Awaited<ReturnType<typeof listExecutions>>;

/** The records of one incarnation's fires, gathered from visibility over several reads. */
export class AuditRecords {
  private readonly runs = new Map<string, RunDescription | undefined>();
  private readonly listed = new Set<string>();

  constructor(
    private readonly context: Context,
    private readonly state: ScheduleState,
  ) {}

  /** The idempotency key names the incarnation, so the history of a deleted schedule with this id stays out. */
  private isOurs(run: RunDescription | undefined): run is RunDescription {
    if (!run || run.progress.withdrawn) return false;
    return run.header.idempotencyKey === idempotencyKeyOf(this.state, run.header.scheduledAt);
  }

  entries(now: number): Entry[] {
    return [...this.runs.values()]
      .filter((run) => this.isOurs(run))
      .map((run) => entryOfRun(runOf(run, now)));
  }

  count(span: Span): Promise<number> {
    const { client } = this.context;
    return withinDeadline(client, READ_DEADLINE_MS, () => countExecutions(client, this.conditionsOf(span)));
  }

  async read(span: Span): Promise<void> {
    let pageToken: string | undefined;
    do {
      const page = await this.list(span, PAGE_SIZE, pageToken);
      await this.keep(page);
      pageToken = page.nextPageToken;
    } while (pageToken);
  }

  /** Reads the records nearest to `edgeAt`, towards `farAt`. Visibility cannot sort, so this halves the distance. */
  async readNearest(edgeAt: number, farAt: number): Promise<void> {
    let [emptyAt, crowdedAt, reachAt] = [edgeAt, farAt, farAt];
    for (;;) {
      const span = { afterAt: Math.min(edgeAt, reachAt), throughAt: Math.max(edgeAt, reachAt) };
      const page = await this.list(span, NEAREST_ROWS);
      const isEmpty = page.rows.length === 0;
      if (isEmpty) emptyAt = reachAt;
      else crowdedAt = reachAt;
      if ((!isEmpty && !page.nextPageToken) || Math.abs(crowdedAt - emptyAt) <= 1) return this.keep(page);
      reachAt = Math.round((emptyAt + crowdedAt) / 2);
    }
  }

  /**
   * Reads by id the runs that the schedule remembers and no list has shown. Gives the instants of those
   * that exist, or are about to: they show that visibility is behind, and may be hiding others.
   */
  async readUnlisted({ afterAt, throughAt }: Span): Promise<number[]> {
    const { open, recent } = this.state;
    const known = [...open.map((run) => ({ ...run, endedAt: run.openedAt })), ...recent];
    const unlisted = known.filter(
      ({ id, scheduledAt }) => !this.listed.has(id) && scheduledAt > afterAt && scheduledAt <= throughAt,
    );
    await this.describe(unlisted.map(({ id }) => id));
    const isBehind = ({ id, endedAt }: (typeof known)[number]): boolean =>
      this.runs.get(id) ? this.isOurs(this.runs.get(id)) : endedAt > Date.now() - START_MS;
    return unlisted.filter(isBehind).map(({ scheduledAt }) => scheduledAt);
  }

  private conditionsOf({ afterAt, throughAt }: Span): string[] {
    return [
      where('scheduleId', '=', this.state.scheduleId),
      ...[inList('run', this.state.tenantId), where('trigger', '=', 'SCHEDULE')].map(aside),
      whereInstant('scheduledAt', '>=', afterAt + 1),
      whereInstant('scheduledAt', '<', throughAt + 1),
    ];
  }

  private list(span: Span, size: number, pageToken?: string): Promise<Listed> {
    const { client } = this.context;
    return withinDeadline(client, READ_DEADLINE_MS, () =>
      listExecutions(client, this.conditionsOf(span), size, pageToken),
    );
  }

  /** The row of an open run may be stale, and does not say whether a worker has it. */
  private async keep({ rows }: Listed): Promise<void> {
    const runs = rows.flatMap((row) => descriptionOf(row) ?? []);
    for (const run of runs) {
      this.listed.add(run.id);
      this.runs.set(run.id, run);
    }
    await this.describe(runs.filter(({ closedAt }) => closedAt === undefined).map(({ id }) => id));
  }

  private async describe(ids: string[]): Promise<void> {
    const { client, fanOut } = this.context;
    await fanOut(ids, async (id) => this.runs.set(id, await describeRun(client, id)));
  }
}
