import { accessSync, constants, mkdirSync } from 'node:fs';
import { checkPortFree } from '../temporal-config/ports';
import { StartError } from '../temporal-config/start-error';
import { type Role, ROLES } from './roles';
import type { Settings } from './settings';

type OwnPort = [variable: string, port: number];

/** Refuses settings that do not suit the roles, before anything has started. */
export function checkSettingsSuitRoles(settings: Settings, roles: readonly Role[]): void {
  if (!settings.temporalAddress && !ROLES.every((role) => roles.includes(role))) {
    throw new StartError(
      `--role ${roles.join(', ')} needs TEMPORAL_ADDRESS: only a process with every role embeds a Temporal server.`,
    );
  }
  if (settings.gatewayReplicas > 1 && !settings.secret) {
    throw new StartError(
      'NEVERLOST_GATEWAY_REPLICAS is above 1: give every replica the same NEVERLOST_SECRET.',
    );
  }
  checkPortsDiffer(settings, roles);
  // A lone gateway or worker that is given its secret can run on a read-only disk.
  if (roles.includes('api') || !settings.secret) checkDataDir(settings.dataDir);
}

export async function checkRolePortsFree(settings: Settings, roles: readonly Role[]): Promise<void> {
  for (const [variable, port] of rolePorts(settings, roles))
    await checkPortFree(settings.host, port, variable);
}

function rolePorts(settings: Settings, roles: readonly Role[]): OwnPort[] {
  const ports: OwnPort[] = [];
  if (roles.includes('api')) ports.push(['NEVERLOST_API_PORT', settings.apiPort]);
  else if (settings.statusPort) ports.push(['NEVERLOST_STATUS_PORT', settings.statusPort]);
  if (roles.includes('gateway')) ports.push(['NEVERLOST_GATEWAY_PORT', settings.gatewayPort]);
  return ports;
}

function checkPortsDiffer(settings: Settings, roles: readonly Role[]): void {
  const ports = rolePorts(settings, roles);
  if (!settings.temporalAddress) {
    ports.push(['NEVERLOST_TEMPORAL_PORT', settings.temporalPort], ['NEVERLOST_UI_PORT', settings.uiPort]);
  }
  for (const [variable, port] of ports) {
    const twin = ports.find((other) => other[0] !== variable && other[1] === port);
    if (twin)
      throw new StartError(`${variable} and ${twin[0]} are both ${port}: each needs a port of its own.`);
  }
}

function checkDataDir(dataDir: string): void {
  try {
    mkdirSync(dataDir, { recursive: true, mode: 0o700 });
    accessSync(dataDir, constants.W_OK);
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    throw new StartError(
      `NEVERLOST_DATA_DIR=${JSON.stringify(dataDir)}: must be a writable folder (${code})`,
    );
  }
}
