import { z } from 'zod';
import { quotasSchema, tenantChangeSchema, tenantIdSchema } from '../tenant';

const instant = z.iso.datetime();

const usageSchema = z.object({
  activeSchedules: z.int(),
  subMinuteSchedules: z.int(),
  pendingJobs: z.int(),
});
export type Usage = z.infer<typeof usageSchema>;

const tenantFields = {
  id: z.string(),
  quotas: quotasSchema,
  suspended: z.boolean(),
  alertWebhook: z.string().nullable(),
  createdAt: instant,
};

/** What a tenant sees of itself. */
export const ownTenantSchema = z.object({
  ...tenantFields,
  usage: usageSchema,
  webhookSecret: z.string().meta({ description: 'Verifies the signature of alerts (Standard Webhooks).' }),
});
export type OwnTenant = z.infer<typeof ownTenantSchema>;

export const ownTenantChangeSchema = tenantChangeSchema.pick({ alertWebhook: true });
export type OwnTenantChange = z.input<typeof ownTenantChangeSchema>;

const keySchema = z.object({ id: z.string(), createdAt: instant });
const apiKeySchema = z.string().meta({ description: 'Shown only this once.' });

/** What the admin sees of a tenant. Lists leave out `usage`. */
export const adminTenantSchema = z.object({
  ...tenantFields,
  keys: z.array(keySchema),
  usage: usageSchema.optional(),
});
export type AdminTenant = z.infer<typeof adminTenantSchema>;

export type AdminTenantChange = z.input<typeof tenantChangeSchema>;

export const tenantRequestSchema = z.strictObject({
  id: tenantIdSchema,
  quotas: quotasSchema.partial().optional(),
});
export type TenantRequest = z.input<typeof tenantRequestSchema>;

export const createdTenantSchema = adminTenantSchema.extend({ apiKey: apiKeySchema });
export type CreatedTenant = z.infer<typeof createdTenantSchema>;

export const createdKeySchema = keySchema.extend({ apiKey: apiKeySchema });
export type CreatedKey = z.infer<typeof createdKeySchema>;
