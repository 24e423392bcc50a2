import { clusterTarget, createClient, waitForTemporal } from '../temporal-config/connection';
import { createLog } from '../temporal-config/log';
import { describeRetention, setUpNamespace } from '../temporal-config/namespace';
import { StartError } from '../temporal-config/start-error';
import { readSettings } from './settings';

/** Does the part of a start that needs an operator's rights, so that the roles can run without them. */
export async function setup(): Promise<void> {
  const { temporalAddress, retentionMs, logLevel } = readSettings(process.env);
  if (!temporalAddress) {
    throw new StartError('setup needs TEMPORAL_ADDRESS. An embedded server is set up by `neverlost start`.');
  }
  const log = createLog(logLevel);
  const target = clusterTarget(temporalAddress, process.env);
  const client = createClient(target);
  try {
    await waitForTemporal(client, target, log);
    await setUpNamespace(client, { retentionMs, log });
    const { isAsWanted, summary } = await describeRetention(client, retentionMs);
    if (!isAsWanted) throw new StartError(`${summary} This identity may not change that: ask an operator.`);
    console.log(`Namespace ${target.namespace} at ${temporalAddress} is ready. ${summary}`);
  } finally {
    await client.connection.close();
  }
}
