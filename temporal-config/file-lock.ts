import { lock } from 'proper-lockfile';

/** Runs `action` while no other process runs one for `path`. A killed holder's lock expires. */
export async function withFileLock<T>(path: string, action: () => Promise<T>): Promise<T> {
  const release = await lock(path, {
    realpath: false,
    retries: { retries: 3000, factor: 1, minTimeout: 200 },
  });
  try {
    return await action();
  } finally {
    await release();
  }
}
