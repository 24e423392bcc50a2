/** The API's requests and answers. Each comes from the schema that the server checks it with. */
import type { z } from 'zod';
import type { previewSchema } from '../../domain/calendar/preview';

export type { AdminAlertQuery, Alert, AlertQuery, AlertType } from '../../domain/api/alert';
export type { Audit, AuditQuery } from '../../domain/api/audit';
export type { Backfill, BackfillRequest } from '../../domain/api/backfill';
export type { Health } from '../../domain/api/health';
export type { JobBatchResult, JobQuery, JobRequest } from '../../domain/api/job';
export type { Page, PageQuery } from '../../domain/api/page';
export type { FieldError, Problem, ProblemCode } from '../../domain/api/problem';
export type { Queue, QueueQuery } from '../../domain/api/queue';
export type { AdminRun, AdminRunQuery, RunQuery } from '../../domain/api/run';
export type {
  PauseRequest,
  ResumeRequest,
  RunNowRequest,
  RunSummary,
  Schedule,
  ScheduleQuery,
  ScheduleRequest,
} from '../../domain/api/schedule';
export type {
  AdminTenant,
  AdminTenantChange,
  CreatedKey,
  CreatedTenant,
  OwnTenant,
  OwnTenantChange,
  TenantRequest,
  Usage,
} from '../../domain/api/tenant';
export type { Preview } from '../../domain/calendar/preview';
export type { EndedState, Reason, Run, RunState, Trigger } from '../../domain/run/run';
export type { Overlap } from '../../domain/schedule-definition';
export type { Quotas } from '../../domain/tenant';

export type PreviewRequest = z.input<typeof previewSchema>;
