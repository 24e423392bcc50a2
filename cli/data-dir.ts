import { randomUUID } from 'node:crypto';
import { linkSync, mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type DataFile, dataFilePath, readDataFile } from '../sdk/data-dir';

export function writeDataFile(dataDir: string, file: DataFile, value: string): void {
  renameSync(writeDraft(dataDir, value), dataFilePath(dataDir, file));
}

/** Keeps `candidate` only if the file is missing. When processes race, all get the winner's value. */
export function readOrCreateDataFile(dataDir: string, file: DataFile, candidate: string): string {
  const existing = readDataFile(dataDir, file);
  if (existing) return existing;
  // An empty key would match an empty Authorization header.
  if (existing === '') rmSync(dataFilePath(dataDir, file), { force: true });

  const draft = writeDraft(dataDir, candidate);
  try {
    linkSync(draft, dataFilePath(dataDir, file));
    return candidate;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
    return readOrCreateDataFile(dataDir, file, candidate);
  } finally {
    rmSync(draft);
  }
}

/** A file gets its name only once it is whole and on disk, so a crash leaves all of it or none. */
function writeDraft(dataDir: string, value: string): string {
  mkdirSync(dataDir, { recursive: true, mode: 0o700 });
  const draft = join(dataDir, `.draft-${randomUUID()}`);
  writeFileSync(draft, `${value}\n`, { mode: 0o600, flush: true });
  return draft;
}
