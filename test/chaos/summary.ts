import type { Client } from '@temporalio/client';
import type { Run } from '../../domain/run/run';
import type { Judgement } from './judgement';

const PARKING_SAMPLE = 300;

export interface Summary {
  fires: number;
  /** A run that covers several fires takes them all to its handler. */
  firesReachingHandler: number;
  firesByState: Record<string, number>;
  jobs: number;
  deliveries: number;
  /** Of a sample of runs, those whose first delivery had been parked by the gateway. */
  parked: { runs: number; ofSample: number };
}

/** Only parking makes the server retry an activity, and only a run's history shows that it did. */
async function wasParked(client: Client, { id }: Run): Promise<boolean> {
  const { events } = await client.workflow.getHandle(id).fetchHistory();
  return (events ?? []).some((event) => (event.activityTaskStartedEventAttributes?.attempt ?? 1) > 1);
}

export async function summarise(client: Client, judgements: Judgement[]): Promise<Summary> {
  const runs = judgements.flatMap((judgement) => judgement.runs);
  const receipts = judgements.flatMap((judgement) => judgement.receipts);
  const received = new Set(receipts.map(({ runId }) => runId));
  const scheduled = runs.filter(({ trigger }) => trigger === 'SCHEDULE');
  const firesOf = (some: Run[]) => some.reduce((sum, { covers }) => sum + (covers?.count ?? 1), 0);
  const states = [...new Set(scheduled.map(({ state }) => state))].sort();

  const delivered = runs.filter(({ id }) => received.has(id));
  const sample = delivered.filter(
    (_run, index) => index % Math.ceil(delivered.length / PARKING_SAMPLE) === 0,
  );
  let parked = 0;
  for (const run of sample) parked += Number(await wasParked(client, run));
  return {
    fires: firesOf(scheduled),
    firesReachingHandler: firesOf(scheduled.filter(({ id }) => received.has(id))),
    firesByState: Object.fromEntries(
      states.map((state) => [state, firesOf(scheduled.filter((run) => run.state === state))]),
    ),
    jobs: runs.filter(({ trigger }) => trigger === 'JOB').length,
    deliveries: receipts.length,
    parked: { runs: parked, ofSample: sample.length },
  };
}
