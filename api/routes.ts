import { adminRoutes } from './admin';
import { alertRoutes } from './alerts';
import { auditRoutes } from './audit';
import { backfillRoutes } from './backfills';
import { docsRoutes } from './docs';
import { healthRoutes } from './health';
import { jobRoutes } from './jobs';
import { queueRoutes } from './queues';
import type { Route } from './route';
import { runRoutes } from './runs';
import { scheduleRoutes } from './schedules';
import { tenantRoutes } from './tenant';

/** Everything that the API serves. */
export const ROUTES: Route[] = [
  ...scheduleRoutes,
  ...backfillRoutes,
  ...auditRoutes,
  ...jobRoutes,
  ...runRoutes,
  ...queueRoutes,
  ...tenantRoutes,
  ...alertRoutes,
  ...adminRoutes,
  ...healthRoutes,
  ...docsRoutes(() => ROUTES),
];
