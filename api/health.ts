import { healthSchema } from '../domain/api/health';
import { registry } from '../temporal-config/metrics';
import { probeStore } from '../temporal-config/store-probe';
import { unavailable } from './problem';
import { route, type Services } from './route';

/** Throws unless this process can do the work of its roles. */
export async function checkReady({ client, isReady }: Pick<Services, 'client' | 'isReady'>): Promise<void> {
  if (!isReady()) throw unavailable('The platform worker is not running');
  await probeStore(client);
}

/** Every process serves these, whatever its roles. */
export const healthRoutes = [
  route({
    method: 'get',
    path: '/healthz',
    auth: 'none',
    name: 'checkHealth',
    summary: 'Whether the process is up',
    responses: { 200: healthSchema },
    handle: () => ({ body: { status: 'ok' } }),
  }),
  route({
    method: 'get',
    path: '/readyz',
    auth: 'none',
    name: 'checkReadiness',
    summary: "Whether Temporal and its database answer, and this process's platform worker runs",
    responses: { 200: healthSchema },
    deadlineMs: 3000,
    async handle(services) {
      await checkReady(services);
      return { body: { status: 'ok' } };
    },
  }),
  route({
    method: 'get',
    path: '/metrics',
    auth: 'admin',
    name: 'readMetrics',
    summary: "This process's metrics, for Prometheus",
    responses: { 200: 'text/plain' },
    handle: async () => ({
      body: await registry.metrics(),
      headers: { 'Content-Type': registry.contentType },
    }),
  }),
];
