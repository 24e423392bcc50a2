import { z } from 'zod';
import { MAX_NAME_LENGTH, nameSchema } from './name';

const MAX_QUOTA = 1_000_000_000;
const MAX_URL_LENGTH = 2000;

function quota(min: number): z.ZodInt {
  const error = `must be a whole number from ${min} to ${MAX_QUOTA}`;
  return z.int({ error }).min(min, { error }).max(MAX_QUOTA, { error });
}

export const tenantIdSchema = nameSchema(MAX_NAME_LENGTH);

export const quotasSchema = z.strictObject({
  activeSchedules: quota(0),
  subMinuteSchedules: quota(0),
  pendingJobs: quota(0),
  dispatchPerSecond: quota(1),
  dispatchBurst: quota(1),
  apiCallsPerSecond: quota(1),
  apiBurst: quota(1),
  openPolls: quota(1),
});
export type Quotas = z.infer<typeof quotasSchema>;

export const DEFAULT_QUOTAS: Quotas = {
  activeSchedules: 50_000,
  subMinuteSchedules: 100,
  pendingJobs: 5_000_000,
  dispatchPerSecond: 1000,
  dispatchBurst: 20_000,
  apiCallsPerSecond: 2000,
  apiBurst: 20_000,
  openPolls: 2000,
};

export const alertWebhookSchema = z
  .url({ protocol: /^https?$/, error: 'must be an http or https URL' })
  .max(MAX_URL_LENGTH, { error: `must be ${MAX_URL_LENGTH} characters at most` });

export const storedKeySchema = z.object({ id: z.string(), hash: z.string(), createdAt: z.number() });
export type StoredKey = z.infer<typeof storedKeySchema>;

export const tenantSchema = z.object({
  id: tenantIdSchema,
  quotas: quotasSchema,
  suspended: z.boolean(),
  alertWebhook: alertWebhookSchema.optional(),
  keys: z.array(storedKeySchema),
  createdAt: z.number(),
});
export type Tenant = z.infer<typeof tenantSchema>;

/** What is left out stays as it is. `alertWebhook: null` removes the webhook. */
export const tenantChangeSchema = z.strictObject({
  quotas: quotasSchema.partial().optional(),
  suspended: z.boolean().optional(),
  alertWebhook: alertWebhookSchema.nullable().optional(),
});
export type TenantChange = z.infer<typeof tenantChangeSchema>;
