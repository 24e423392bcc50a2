import { z } from 'zod';
import { anyCase } from '../any-case';
import { tenantIdSchema } from '../tenant';
import { pageFields } from './page';

export const ALERT_TYPES = [
  'run.missed',
  'run.failed',
  'run.skipped',
  'run.unclaimed',
  'schedule.overdue',
] as const;
export type AlertType = (typeof ALERT_TYPES)[number];

export const alertSchema = z.object({
  id: z.string(),
  type: z.enum(ALERT_TYPES),
  raisedAt: z.iso.datetime(),
  message: z.string(),
  tenantId: z.string(),
  scheduleId: z.string().optional(),
  jobId: z.string().optional(),
  runId: z.string().optional(),
  handler: z.string().optional(),
  queue: z.string().optional(),
  webhook: z
    .object({ state: z.enum(['DELIVERED', 'RETRYING', 'FAILED']), error: z.string().optional() })
    .optional()
    .meta({ description: 'In lists, once a post to `alertWebhook` has been tried: how that stands.' }),
});
export type Alert = z.infer<typeof alertSchema>;

export const alertQuerySchema = z.strictObject({ type: anyCase(ALERT_TYPES).optional(), ...pageFields });
export type AlertQuery = z.input<typeof alertQuerySchema>;

export const adminAlertQuerySchema = alertQuerySchema.extend({ tenantId: tenantIdSchema.optional() });
export type AdminAlertQuery = z.input<typeof adminAlertQuerySchema>;
