import { randomUUID } from 'node:crypto';
import { healthRoutes } from '../api/health';
import { type Api, type ApiOptions, startApi } from '../api/server';
import { readDataFile } from '../sdk/data-dir';
import type { Settings } from './settings';

const DEFAULT_STATUS_PORT = 9464;

/** Health, readiness and metrics for a process with no API. Undefined if no port was set and the default is taken. */
export async function startStatusServer(
  options: Omit<ApiOptions, 'adminKey' | 'port'>,
  { statusPort, dataDir, ...settings }: Settings,
): Promise<(Api & { port: number }) | undefined> {
  const port = statusPort ?? DEFAULT_STATUS_PORT;
  // With no admin key, nothing opens /metrics.
  const adminKey = settings.adminKey ?? (readDataFile(dataDir, 'adminKey') || randomUUID());
  try {
    return { ...(await startApi({ ...options, adminKey, port }, healthRoutes)), port };
  } catch (error) {
    // Several roles on one machine all have this default, and their work matters more than their probes.
    if (statusPort || (error as NodeJS.ErrnoException).code !== 'EADDRINUSE') throw error;
    options.log.warn(
      { port },
      'The status port is in use, so /readyz and /metrics are off: set NEVERLOST_STATUS_PORT',
    );
    return undefined;
  }
}
