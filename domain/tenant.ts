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

const alertWebhookSchema = z
  .url({ protocol: /^https?$/, error: 'must be an http or https URL' })
  .max(MAX_URL_LENGTH, { error: `must be ${MAX_URL_LENGTH} characters at most` });

export interface StoredKey {
  id: string;
  hash: string;
  createdAt: number;
}

export interface Tenant {
  id: string;
  quotas: Quotas;
  suspended: boolean;
  alertWebhook?: string;
  keys: StoredKey[];
  createdAt: number;
}

/** What is left out stays as it is. `alertWebhook: null` removes the webhook. */
export const tenantChangeSchema = z.strictObject({
  quotas: quotasSchema.partial().optional(),
  suspended: z.boolean().optional(),
  alertWebhook: alertWebhookSchema.nullable().optional(),
});
export type TenantChange = z.infer<typeof tenantChangeSchema>;
