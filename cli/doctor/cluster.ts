import { randomUUID } from 'node:crypto';
import { status } from '@grpc/grpc-js';
import type { Client } from '@temporalio/client';
import { grpcCodeOf } from '../../temporal-config/connection';
import { withinDeadline } from '../../temporal-config/deadline';
import { attributesAreUsable, describeRetention } from '../../temporal-config/namespace';
import { describePlatformQueue } from '../../temporal-config/describe-queue';
import { epochMs } from '../../temporal-config/timestamp';
import { type Finding, judgeClock } from './finding';

const CHECK_TIMEOUT_MS = 10_000;
/** A poll lasts a minute at most, but Temporal remembers a poller for five. */
const POLLED_WITHIN_MS = 75_000;
const RUN_SETUP = "Run `neverlost setup` with an operator's rights.";
const CHECK_ACCESS =
  'Check that Temporal and its database are up, then TEMPORAL_ADDRESS, TEMPORAL_API_KEY and the TEMPORAL_TLS settings.';

type Verdict = Omit<Finding, 'check'>;

async function retention(client: Client, retentionMs: number | undefined): Promise<Verdict> {
  const { isAsWanted, summary } = await describeRetention(client, retentionMs);
  return { says: summary, fix: isAsWanted ? undefined : RUN_SETUP };
}

async function attributes(client: Client): Promise<Verdict> {
  if (await attributesAreUsable(client)) return { says: 'All can be queried.' };
  return { says: 'Some are missing, or have the wrong type.', fix: RUN_SETUP };
}

async function pollers(client: Client): Promise<Verdict> {
  const names = (await describePlatformQueue(client)).pollers
    .filter(({ lastAccessTime }) => Date.now() - epochMs(lastAccessTime) < POLLED_WITHIN_MS)
    .map(({ identity }) => identity);
  if (names.length > 0) return { says: `Platform workers seen in the last 75 s: ${names.join(', ')}.` };
  return { says: 'No platform worker polls, so nothing fires.', fix: 'Run `neverlost start --role worker`.' };
}

/** Temporal tells the time only by stamping something, so this starts a workflow that nobody runs. */
async function clock(client: Client): Promise<Verdict> {
  const askedAt = Date.now();
  const options = { workflowId: `doctor-${randomUUID()}`, taskQueue: 'doctor', workflowRunTimeout: 10_000 };
  const handle = await client.workflow.start('doctor', options);
  const answeredAt = Date.now();
  const { startTime } = await handle.describe();
  await handle.terminate();
  return judgeClock('Temporal', { askedAt, theirs: startTime.getTime(), answeredAt });
}

export async function checkCluster(client: Client, retentionMs: number | undefined): Promise<Finding[]> {
  async function run(check: string, judge: () => Promise<Verdict>): Promise<Finding> {
    try {
      return { ...(await withinDeadline(client, CHECK_TIMEOUT_MS, judge)), check };
    } catch (error) {
      const fix = grpcCodeOf(error) === status.NOT_FOUND ? RUN_SETUP : CHECK_ACCESS;
      return { check, says: (error as Error).message, fix };
    }
  }
  const { namespace } = client.options;
  const reached = await run('namespace', async () => {
    await client.workflowService.describeNamespace({ namespace });
    return { says: `${namespace} exists.` };
  });
  if (reached.fix) return [reached];
  const rest = [
    run('search attributes', () => attributes(client)),
    run('retention', () => retention(client, retentionMs)),
    run('pollers', () => pollers(client)),
    run('clock', () => clock(client)),
  ];
  return [reached, ...(await Promise.all(rest))];
}
