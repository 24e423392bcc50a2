import type { Client } from '@temporalio/client';
import { createClient, localTarget } from '../../temporal-config/connection';
import type { Endpoints } from './stack';

export const SHARED_VARIABLE = 'NEVERLOST_TEST_STACK';

/** The product that all end-to-end tests share. Make a tenant on it, and break nothing. */
export function sharedStack(): Endpoints {
  const endpoints = process.env[SHARED_VARIABLE];
  if (!endpoints) throw new Error('Only tests under test/e2e have a shared stack');
  return JSON.parse(endpoints);
}

let client: Client | undefined;

/** A client of the shared product's Temporal server. */
export function sharedClient(): Client {
  return (client ??= createClient(localTarget(sharedStack().temporalAddress)));
}

export async function closeSharedClient(): Promise<void> {
  await client?.connection.close();
  client = undefined;
}
