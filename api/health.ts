import { healthSchema } from '../domain/api/health';
import { probeTemporal } from '../temporal-config/connection';
import { unavailable } from './problem';
import { route } from './route';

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
    summary: "Whether Temporal answers, and this process's platform worker runs",
    responses: { 200: healthSchema },
    deadlineMs: 3000,
    async handle({ client, isReady }) {
      if (!isReady()) throw unavailable('The platform worker is not running');
      await probeTemporal(client);
      return { body: { status: 'ok' } };
    },
  }),
];
