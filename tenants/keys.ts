import { createHash, createHmac, randomBytes, timingSafeEqual } from 'node:crypto';
import { type StoredKey, type Tenant, tenantIdSchema } from '../domain/tenant';

const KEY_PATTERN = /^nl_(.{1,100})_[0-9a-f]{48}$/;

/** A key names its tenant, so checking it needs no index. */
export function newApiKey(tenantId: string): string {
  return `nl_${tenantId}_${randomBytes(24).toString('hex')}`;
}

/** The tenant that a key claims to belong to, if it has the shape of a key. */
export function claimedTenantId(apiKey: string): string | undefined {
  return tenantIdSchema.safeParse(KEY_PATTERN.exec(apiKey)?.[1]).data;
}

// A key has 192 random bits, so a slow or salted hash would add nothing.
function digest(key: string): Buffer {
  return createHash('sha256').update(key).digest();
}

export function toStoredKey(apiKey: string, createdAt: number): StoredKey {
  return { id: randomBytes(6).toString('hex'), hash: digest(apiKey).toString('base64url'), createdAt };
}

export function holdsKey(tenant: Tenant, apiKey: string): boolean {
  const given = digest(apiKey);
  return tenant.keys.some(({ hash }) => timingSafeEqual(Buffer.from(hash, 'base64url'), given));
}

/** Compares in constant time, whatever the lengths. */
export function isSameKey(given: string, expected: string): boolean {
  return timingSafeEqual(digest(given), digest(expected));
}

/** A Standard Webhooks secret. It is derived, so that it is in no history and no memo. */
export function webhookSecretOf(secret: string, tenantId: string): string {
  return `whsec_${createHmac('sha256', secret).update(`webhook~${tenantId}`).digest('base64')}`;
}

/** The key in an `Authorization` header. */
export function bearerKey(authorization = ''): string | undefined {
  return /^Bearer +(.+)$/i.exec(authorization.trim())?.[1];
}
