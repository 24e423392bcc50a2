import { isLoopback, isSameAddress, variable } from '../../sdk/environment';
import { clusterTarget, createClient, localTarget } from '../../temporal-config/connection';
import { readDataFile } from '../../sdk/data-dir';
import { readSettings } from '../settings';
import { checkCluster } from './cluster';
import { checkProcesses } from './processes';

/** Checks the deployment that this shell's settings name, and the processes at `urls`. True if all is well. */
export async function doctor(urls: string[]): Promise<boolean> {
  const { temporalAddress, temporalPort, dataDir, retentionMs, ...given } = readSettings(process.env);
  const client = createClient(
    temporalAddress ? clusterTarget(temporalAddress, process.env) : localTarget(`127.0.0.1:${temporalPort}`),
  );
  const localUrl = readDataFile(dataDir, 'apiUrl');
  const ownUrl = variable('NEVERLOST_URL') ?? localUrl;
  const examined = (urls.length === 0 && ownUrl ? [ownUrl] : urls).map((url) =>
    url.includes('://') ? url : `http://${url}`,
  );
  // The folder's key stays on this machine. A role with no API has a port of its own there.
  const isLocal = (url: string): boolean =>
    URL.canParse(url) &&
    (isLoopback(new URL(url)) || (!!localUrl && isSameAddress(new URL(url), new URL(localUrl))));
  const findings = [
    ...(await checkCluster(client, retentionMs).finally(() => client.connection.close())),
    ...(await checkProcesses(examined, {
      adminKey: given.adminKey ?? (examined.every(isLocal) ? readDataFile(dataDir, 'adminKey') : undefined),
      secret: given.secret ?? readDataFile(dataDir, 'secret'),
    })),
  ];

  for (const { check, says, fix } of findings) {
    console.log(`${fix ? 'FAIL' : 'ok  '}  ${check.padEnd(19)}${says}`);
    if (fix) console.log(`${' '.repeat(25)}${fix}`);
  }
  if (examined.length === 0) console.log('\nNo process was examined: give the URL of each, to compare them.');
  return findings.every(({ fix }) => !fix);
}
