import type { Client } from '@temporalio/client';
import { withinDeadline } from './deadline';
import { describeWorkflow } from './describe-workflow';

const PROBE_TIMEOUT_MS = 2500;
/** No workflow has this id, so the server has none in its cache and must ask its database. */
const NOBODY = '~probe';

const inFlight = new WeakMap<Client, Promise<unknown>>();

/** Throws unless Temporal and its database both answer. Callers share a probe: anybody can prompt one. */
export async function probeStore(client: Client): Promise<void> {
  const probe =
    inFlight.get(client) ??
    withinDeadline(client, PROBE_TIMEOUT_MS, () => describeWorkflow(client, NOBODY)).finally(() =>
      inFlight.delete(client),
    );
  inFlight.set(client, probe);
  await probe;
}
