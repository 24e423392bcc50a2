import type { Response } from 'express';
import { counter, secondsHistogram } from '../temporal-config/metrics';
import type { Route } from './route';

/** 0.1 is the promise for reads, and 0.25 for writes. */
const BUCKETS = [0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10];

const latency = secondsHistogram('api_latency', 'From a request to its answer.', BUCKETS, ['kind', 'route']);
const requests = counter('api_requests', 'Answered requests.', ['route', 'status']);

/** A batch or an audit takes time by its size, and is held to neither objective. */
function kindOf({ method, path }: Route): 'read' | 'write' | 'bulk' {
  if (path.endsWith('/audit') || (method === 'post' && path === '/v1/jobs')) return 'bulk';
  return method === 'get' ? 'read' : 'write';
}

/** Probes, scrapes and pages are left out: they would dilute the objectives. */
export function observeRequest(route: Route, response: Response): void {
  if (!route.path.startsWith('/v1/')) return;
  const stop = latency.startTimer({ kind: kindOf(route), route: route.name });
  response.once('finish', () => {
    stop();
    requests.inc({ route: route.name, status: response.statusCode });
  });
}
