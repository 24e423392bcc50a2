import { randomBytes } from 'node:crypto';
import { rmSync } from 'node:fs';
import type { TenantDirectory } from '../tenants/directory';
import { newApiKey } from '../tenants/keys';
import { readOrCreateDataFile } from './data-dir';
import { dataFilePath } from '../sdk/data-dir';
import type { Settings } from './settings';

export const DEFAULT_TENANT = 'default';

/** The value that was given, or else the one generated once into the data folder. */
export function obtainSecret(settings: Settings, name: 'adminKey' | 'secret'): string {
  return settings[name] ?? readOrCreateDataFile(settings.dataDir, name, randomBytes(32).toString('hex'));
}

/** Whether this call made the tenant. Its key is saved first, so a crash between the two loses nothing. */
export async function ensureDefaultTenant(tenants: TenantDirectory, dataDir: string): Promise<boolean> {
  if (await tenants.read(DEFAULT_TENANT)) return false;
  const apiKey = readOrCreateDataFile(dataDir, 'apiKey', newApiKey(DEFAULT_TENANT));
  if (await tenants.create(DEFAULT_TENANT, {}, apiKey)) return true;

  // A replica with another data folder got there first, so our key opens nothing.
  if (!(await tenants.authenticate(apiKey))) rmSync(dataFilePath(dataDir, 'apiKey'), { force: true });
  return false;
}
