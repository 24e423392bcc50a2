import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';

/** The files of one line each that a start leaves for its next start, for the operator and for clients. */
const DATA_FILES = {
  adminKey: 'admin.key',
  apiKey: 'api.key',
  secret: 'secret',
  apiUrl: 'api.url',
  gatewayAddress: 'gateway.address',
} as const;
export type DataFile = keyof typeof DATA_FILES;

export function dataDirOf(env: NodeJS.ProcessEnv): string {
  return resolve(env.NEVERLOST_DATA_DIR?.trim() || '.neverlost');
}

export function dataFilePath(dataDir: string, file: DataFile): string {
  return join(dataDir, DATA_FILES[file]);
}

export function readDataFile(dataDir: string, file: DataFile): string | undefined {
  const path = dataFilePath(dataDir, file);
  return existsSync(path) ? readFileSync(path, 'utf8').trim() : undefined;
}
