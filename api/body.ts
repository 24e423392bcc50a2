import { promisify } from 'node:util';
import express, { type Request, type Response } from 'express';
import { MAX_JSON_DEPTH } from '../domain/payload';
import { ApiError } from './problem';

/** Room for the largest payload, indented or escaped. */
const MAX_BODY_BYTES = 512 * 1024;
/** Far past what any field allows, so that up to here the refusal can name the field. */
const MAX_BODY_DEPTH = 500;

const utf8 = new TextDecoder('utf-8', { fatal: true });

/** Looks at the text, since parsing a megabyte of `[` takes a hundred times its size in memory. */
function isTooDeep(text: string): boolean {
  let depth = 0;
  let inString = false;
  for (let index = 0; index < text.length && depth <= MAX_BODY_DEPTH; index += 1) {
    const character = text[index];
    if (character === '"') inString = !inString;
    else if (inString) index += Number(character === '\\');
    else if (character === '[' || character === '{') depth += 1;
    else if (character === ']' || character === '}') depth -= 1;
  }
  return depth > MAX_BODY_DEPTH;
}

function parse(bytes: Buffer): unknown {
  try {
    const text = utf8.decode(bytes);
    if (!isTooDeep(text)) return JSON.parse(text);
  } catch (error) {
    throw new ApiError('invalid_json', `body: must be JSON in UTF-8 (${(error as Error).message})`);
  }
  throw new ApiError(
    'invalid_json',
    `body: is nested too deeply; a payload may have ${MAX_JSON_DEPTH} levels`,
  );
}

/** Reads JSON whatever `Content-Type` says, since `curl -d` calls it a form. */
export async function readJson(
  request: Request,
  response: Response,
  limit = MAX_BODY_BYTES,
): Promise<unknown> {
  const tooLarge = (): ApiError =>
    new ApiError('body_too_large', `body: must be ${limit} bytes at most`, { limit });
  // The reader would take in the whole body before it refused.
  if (Number(request.headers['content-length']) > limit) throw tooLarge();
  try {
    await promisify(express.raw({ type: () => true, limit }))(request, response);
  } catch (error) {
    const { status } = error as { status?: number };
    if (status === 413) throw tooLarge();
    if (status !== 415)
      throw new ApiError('invalid_json', 'body: was cut short, or is not encoded as it says');
    throw new ApiError('unsupported_encoding', 'Content-Encoding: must be gzip, deflate or br, or left out');
  }
  const bytes = request.body as Buffer | undefined;
  return bytes?.length ? parse(bytes) : {};
}
