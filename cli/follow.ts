import { setTimeout as sleep } from 'node:timers/promises';
import { isEnded, RUN_STATES } from '../domain/run/run';
import type { NeverlostClient, Run, RunQuery } from '../sdk/client';
import type { ApiOptions } from './connect';
import { EXIT } from './exit';
import { explained } from './failure';
import { isOutputClosed, print, remark, show } from './terminal/output';
import { runDetails, runLine } from './views/run';
import { Zones } from './views/zones';

const FIRST_POLL_MS = 200;
const SLOWEST_POLL_MS = 1000;
const PAGE_SIZE = 100;
/** How far a list may trail writes and still have none of its runs missed. */
const LIST_LAG_MS = 10_000;

export interface RunOptions extends ApiOptions {
  follow?: boolean;
}

export const FOLLOW_HELP = `wait for the run to end, and exit ${EXIT.finding} unless it succeeded`;

/** Calls `look` until it says that it is done. An outage is waited out, and reported once. */
export async function poll(look: () => Promise<boolean>): Promise<void> {
  let isAway = false;
  for (let pauseMs = FIRST_POLL_MS; ; pauseMs = Math.min(pauseMs * 1.5, SLOWEST_POLL_MS)) {
    try {
      if (await look()) return;
      isAway = false;
    } catch (error) {
      const failure = explained(error);
      if (failure?.exitCode !== EXIT.unavailable) throw error;
      if (!isAway) remark([`${failure.lines[0]} Still trying; Ctrl-C stops.`]);
      isAway = true;
    }
    await sleep(pauseMs);
  }
}

function phaseOf({ state, attempts, scheduledAt }: Run): string {
  return `${state} ${attempts.length} ${scheduledAt}`;
}

/** Shows one run, after waiting for its end if `follow` says so. */
export async function showRun(client: NeverlostClient, first: Run, options: RunOptions): Promise<void> {
  const timezone = (await new Zones(client).load([first])).of(first);
  let run = first;
  if (options.follow) {
    let shownPhase = '';
    await poll(async () => {
      run = await client.runs.get(first.id);
      if (phaseOf(run) !== shownPhase && !isEnded(run.state)) remark([runLine(run, timezone)]);
      shownPhase = phaseOf(run);
      return isEnded(run.state);
    });
    if (run.state !== 'SUCCEEDED') process.exitCode = EXIT.finding;
  }
  show(options, run, () => runDetails(run, timezone));
}

export interface RunStream {
  list(query: RunQuery): AsyncIterable<Run>;
  query: Omit<RunQuery, 'state'> & { state?: Run['state'][] };
  /** How many of the runs that there are already to begin with. */
  limit: number;
  zones?: Zones;
  json?: boolean;
}

function endOf(run: Run): number {
  return run.endedAt ? Date.parse(run.endedAt) : -Infinity;
}

/**
 * Prints a line whenever a run is seen in a new state, until it is interrupted. Open runs are read apart
 * from ended ones, which a long list of pending jobs would otherwise hide.
 */
export async function followRuns({ list, query, limit, zones, json }: RunStream): Promise<void> {
  let phases = new Map<string, string>();
  /** A run that ended before this was printed, or is older than the stream. */
  let sinceAt: number | undefined;

  async function read(areEnded: boolean, max: number): Promise<Run[]> {
    const state = (query.state ?? RUN_STATES).filter((each) => isEnded(each) === areEnded);
    const runs: Run[] = [];
    if (state.length === 0) return runs;
    for await (const run of list({ ...query, state, limit: PAGE_SIZE })) {
      if (areEnded && endOf(run) < (sinceAt ?? -Infinity)) break;
      if (runs.push(run) >= max) break;
    }
    return runs.reverse();
  }

  async function look(): Promise<boolean> {
    const open = await read(false, limit);
    const ended = await read(true, sinceAt === undefined ? limit : Infinity);
    const runs = [...ended, ...open.filter(({ id }) => !ended.some((run) => run.id === id))];
    const changed = runs.filter((run) => phases.get(run.id) !== phaseOf(run));
    await zones?.load(changed);
    print(changed.map((run) => (json ? JSON.stringify(run) : runLine(run, zones?.of(run)))));
    phases = new Map(runs.map((run) => [run.id, phaseOf(run)]));
    sinceAt ??= ended.length >= limit ? endOf(ended[0]!) : -Infinity;
    if (ended.length > 0) sinceAt = Math.max(sinceAt, endOf(ended.at(-1)!) - LIST_LAG_MS);
    return isOutputClosed();
  }

  // A mistake in the options or the address is an error, not an outage to wait out.
  await look();
  await poll(look);
}
