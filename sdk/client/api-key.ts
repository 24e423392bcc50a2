import { SetupError } from './errors';

/** A key read from a file or pasted has white space around it. The error never shows the key. */
export function checkedApiKey(text: string): string {
  const apiKey = text.trim();
  if (/^[!-~]+$/.test(apiKey)) return apiKey;
  throw new SetupError('apiKey (NEVERLOST_API_KEY): must be the key alone, in ASCII with no spaces');
}
