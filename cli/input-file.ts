import { createReadStream } from 'node:fs';
import { CommandError, EXIT } from './exit';

const MAX_MEBIBYTES = 32;
const CAUSES: Record<string, string> = {
  ENOENT: 'there is no such file',
  EISDIR: 'is a folder',
  EACCES: 'you may not read it',
};

export interface InputFile {
  /** What messages call it. */
  name: string;
  bytes: Buffer;
  text: string;
}

/** Reads a file, or standard input for `-`. */
export async function readInputFile(path: string): Promise<InputFile> {
  const name = path === '-' ? 'stdin' : path;
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of path === '-' ? process.stdin : createReadStream(path)) {
      chunks.push(chunk);
      size += chunk.length;
      if (size > MAX_MEBIBYTES * 2 ** 20) break;
    }
  } catch (error) {
    const { code = '' } = error as NodeJS.ErrnoException;
    const cause = CAUSES[code] ?? `cannot be read (${code})`;
    throw new CommandError(EXIT.invalid, `${name}: ${cause}. Name a file, or - for standard input.`);
  }
  if (size > MAX_MEBIBYTES * 2 ** 20) {
    throw new CommandError(EXIT.invalid, `${name}: is over the limit of ${MAX_MEBIBYTES} MiB. Split it.`);
  }
  const bytes = Buffer.concat(chunks);
  return { name, bytes, text: new TextDecoder().decode(bytes) };
}
