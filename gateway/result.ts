import type { Payload } from '@temporalio/common';
import type { Report } from '../domain/hand-off';
import { jsonLimitBroken, MAX_JSON_BYTES } from '../domain/payload';
import { clip } from './call';

/** Some SDKs write six bytes for one character outside ASCII, and the limit is on the JSON as we write it. */
const MAX_ENCODED_BYTES = MAX_JSON_BYTES * 6;

function dropped(why: string): Pick<Report, 'note'> {
  return { note: `The result was dropped: it ${why}` };
}

/** A handler's result, or a note that says why it is not kept. Either way the run succeeds. */
export function readResult(payload: Payload | undefined): Pick<Report, 'result' | 'note'> {
  const encoding = Buffer.from(payload?.metadata?.encoding ?? []).toString();
  if (!payload || encoding === 'binary/null') return {};
  if (!encoding.startsWith('json/')) return dropped(`is not JSON but ${JSON.stringify(clip(encoding, 60))}`);
  const bytes = payload.data ?? new Uint8Array();
  if (bytes.length > MAX_ENCODED_BYTES)
    return dropped(`is ${bytes.length} bytes, and the limit is ${MAX_JSON_BYTES}`);
  let result: unknown;
  try {
    result = JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(bytes));
  } catch {
    return dropped('is not valid JSON');
  }
  const broken = jsonLimitBroken(result);
  return broken ? dropped(broken) : { result };
}
