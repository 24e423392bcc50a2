import type { Alert } from '../../domain/api/alert';
import type { Caller } from './http';
import { until } from './until';

export async function alertsOf(tenant: Caller, type?: string): Promise<Alert[]> {
  const { status, body } = await tenant.get(`/v1/alerts?limit=1000${type ? `&type=${type}` : ''}`);
  if (status !== 200) throw new Error(`Listing alerts answered ${status}: ${JSON.stringify(body)}`);
  return body.items;
}

/** Waits until there are at least `count` alerts of this type, and returns all that there are. */
export function untilAlerts(tenant: Caller, type: string, count = 1): Promise<Alert[]> {
  const enough = async () => {
    const alerts = await alertsOf(tenant, type);
    return alerts.length >= count && alerts;
  };
  return until(`there are ${count} ${type} alerts`, enough, 60_000);
}
