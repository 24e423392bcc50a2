import { ConnectionError, isApiError, NeverlostClient } from '../sdk/client';
import { Store } from './store';

const STORED_AS = 'neverlost.session';
const TIMEOUT_MS = 15_000;

export interface Session {
  tenantId: string;
  client: NeverlostClient;
}

/** A view asks again by itself and a reader sees a write fail, so the client repeats nothing. */
function clientFor(apiKey: string): NeverlostClient {
  return new NeverlostClient({
    url: new URL('.', location.href).href,
    apiKey,
    retries: 0,
    timeoutMs: TIMEOUT_MS,
  });
}

function storedSession(): Session | undefined {
  const stored = sessionStorage.getItem(STORED_AS) ?? localStorage.getItem(STORED_AS);
  if (!stored) return undefined;
  const { tenantId, apiKey } = JSON.parse(stored) as { tenantId: string; apiKey: string };
  return { tenantId, client: clientFor(apiKey) };
}

export const session = new Store(storedSession());
export const wasRevoked = new Store(false);

export async function signIn(apiKey: string, isRemembered: boolean): Promise<void> {
  const client = clientFor(apiKey);
  const { id: tenantId } = await client.tenant.get();
  (isRemembered ? localStorage : sessionStorage).setItem(STORED_AS, JSON.stringify({ tenantId, apiKey }));
  wasRevoked.set(false);
  session.set({ tenantId, client });
}

export function signOut(): void {
  sessionStorage.removeItem(STORED_AS);
  localStorage.removeItem(STORED_AS);
  session.set(undefined);
}

// Signing out of a remembered session ends it in the other tabs too.
addEventListener('storage', ({ key, newValue }) => {
  if (key === STORED_AS && newValue === null) session.set(storedSession());
});

export function isOutage(error: unknown): boolean {
  return error instanceof ConnectionError || isApiError(error, 'unavailable');
}

export type Call<Result> = (client: NeverlostClient) => Promise<Result>;

/** Every call of a signed-in view goes through here, so that any of them notices a revoked key. */
export async function call<Result>(use: Call<Result>): Promise<Result> {
  const caller = session.value;
  if (!caller) throw new Error('Sign in first.');
  try {
    return await use(caller.client);
  } catch (error) {
    if (isApiError(error, 'unauthorized') && caller === session.value) {
      wasRevoked.set(true);
      signOut();
    }
    throw error;
  }
}
