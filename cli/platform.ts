import { isIPv6 } from 'node:net';
import type { Client } from '@temporalio/client';
import { checkReady } from '../api/health';
import { startApi } from '../api/server';
import { createActivities } from '../activities';
import { keepWatchdog } from '../activities/watchdog/keeper';
import { Herds } from '../gateway/herds';
import { startGateway } from '../gateway/server';
import {
  clusterTarget,
  createClient,
  localTarget,
  type TemporalTarget,
  waitForTemporal,
} from '../temporal-config/connection';
import type { Log } from '../temporal-config/log';
import { setUpNamespace } from '../temporal-config/namespace';
import { startSupervisedServer } from '../temporal-config/supervised-server';
import { TenantDirectory } from '../tenants/directory';
import { exportBacklog } from '../workers/backlog';
import { type PlatformWorker, startPlatformWorker } from '../workers/platform-worker';
import { writeDataFile } from './data-dir';
import { ensureDefaultTenant, obtainSecret } from './first-start';
import { checkRolePortsFree, checkSettingsSuitRoles } from './preflight';
import { exportProcess } from './process-metrics';
import type { Role } from './roles';
import type { Settings } from './settings';
import { startStatusServer } from './status-server';

export interface PlatformOptions {
  settings: Settings;
  roles: readonly Role[];
  log: Log;
}

export interface Platform {
  client: Client;
  target: TemporalTarget;
  apiUrl?: string;
  gatewayAddress?: string;
  /** Of a process with no API. */
  statusUrl?: string;
  uiUrl?: string;
  /** Whether this start made the tenant `default`. */
  isFirstStart: boolean;
  /** Resolves if the embedded server is gone for good. */
  failed?: Promise<Error>;
  /** Drains, then stops. */
  stop(): Promise<void>;
}

type OnStop = (step: () => Promise<unknown>) => void;

/** Starts the given roles in this process. What has started is stopped again if a later part fails. */
export async function startPlatform(options: PlatformOptions): Promise<Platform> {
  const steps: Parameters<OnStop>[0][] = [];
  async function stop(): Promise<void> {
    for (const step of steps.splice(0).reverse()) {
      await step().catch((err: unknown) => options.log.error({ err }, 'A part did not stop cleanly'));
    }
  }
  try {
    return { ...(await startParts(options, (step) => steps.push(step))), stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

async function startParts(
  { settings, roles, log }: PlatformOptions,
  onStop: OnStop,
): Promise<Omit<Platform, 'stop'>> {
  const { dataDir, host, tls, previousSecret, webhookAllow } = settings;
  checkSettingsSuitRoles(settings, roles);
  const temporal = await reachTemporal(settings, log, onStop);
  const { target } = temporal;
  await checkRolePortsFree(settings, roles);

  const client = createClient(target);
  onStop(() => client.connection.close());
  await waitForTemporal(client, target, log);
  await setUpNamespace(client, { retentionMs: settings.retentionMs, log });

  const tenants = new TenantDirectory(client);
  const secret = obtainSecret(settings, 'secret');
  const platform: Omit<Platform, 'stop'> = { ...temporal, client, isFirstStart: false };
  const doors: { stop(): Promise<void> }[] = [];

  const herds = new Herds();
  let worker: PlatformWorker | undefined;
  if (roles.includes('worker')) {
    const activities = createActivities({ ...settings, client, tenants, log, secret });
    worker = await startPlatformWorker({
      ...target,
      client,
      log,
      activities,
      isHerdDraining: herds.isDraining,
    });
    onStop(worker.stop);
    onStop(keepWatchdog(client, settings, log).stop);
    exportBacklog(client, settings.overdueAfterMs);
  }
  // The doors close together, and before the worker: a call in flight may need it for its answer.
  onStop(() => Promise.all(doors.map((door) => door.stop())));

  const isReady = (): boolean => worker?.isRunning() ?? true;
  const door = { client, tenants, log, secret, previousSecret, host, tls, isReady, webhookAllow };
  const urlOf = (port: number): string => `${tls ? 'https' : 'http'}://${addressToDial(host, port)}`;
  exportProcess({ roles, secret, checkReady: () => checkReady(door) });

  if (roles.includes('gateway')) {
    doors.push(
      await startGateway({ ...door, herds, port: settings.gatewayPort, replicas: settings.gatewayReplicas }),
    );
    platform.gatewayAddress = addressToDial(host, settings.gatewayPort);
  }
  if (!roles.includes('api')) {
    const status = await startStatusServer(door, settings);
    if (status) doors.push(status);
    platform.statusUrl = status && urlOf(status.port);
  } else {
    const adminKey = obtainSecret(settings, 'adminKey');
    platform.isFirstStart = await ensureDefaultTenant(tenants, dataDir);
    doors.push(await startApi({ ...door, adminKey, port: settings.apiPort }));
    platform.apiUrl = urlOf(settings.apiPort);
    writeDataFile(dataDir, 'apiUrl', platform.apiUrl);
    writeDataFile(dataDir, 'gatewayAddress', addressToDial(host, settings.gatewayPort));
  }
  return platform;
}

async function reachTemporal(
  { temporalAddress, dataDir, temporalPort, uiPort }: Settings,
  log: Log,
  onStop: OnStop,
): Promise<Pick<Platform, 'target' | 'uiUrl' | 'failed'>> {
  if (temporalAddress) return { target: clusterTarget(temporalAddress, process.env) };
  const server = await startSupervisedServer({ dataDir, port: temporalPort, uiPort, log });
  onStop(server.stop);
  return { target: localTarget(server.address), uiUrl: server.uiUrl, failed: server.failed };
}

/** Where a client on this machine reaches a server that listens on `host`. */
function addressToDial(host: string, port: number): string {
  if (host === '0.0.0.0' || host === '::') return `127.0.0.1:${port}`;
  return `${isIPv6(host) ? `[${host}]` : host}:${port}`;
}
