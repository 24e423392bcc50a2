import type { Tenant } from '../domain/tenant';
import type { TenantDirectory } from '../tenants/directory';
import { bearerKey, isSameKey } from '../tenants/keys';
import { ApiError } from './problem';

function unauthorized(detail: string): ApiError {
  return new ApiError('unauthorized', detail, {}, { 'WWW-Authenticate': 'Bearer' });
}

/** The tenant whose key this is, or undefined for the admin. Throws unless the caller is of the kind wanted. */
export async function authenticate(
  { tenants, adminKey }: { tenants: TenantDirectory; adminKey: string },
  wanted: 'tenant' | 'admin',
  authorization = '',
): Promise<Tenant | undefined> {
  const key = bearerKey(authorization);
  if (key === undefined) throw unauthorized('Send a key in the header "Authorization: Bearer <key>"');
  if (isSameKey(key, adminKey)) {
    if (wanted === 'admin') return undefined;
    throw new ApiError('forbidden', "This call needs a tenant's key, not the admin key");
  }
  const tenant = await tenants.authenticate(key);
  if (!tenant) throw unauthorized('The key is wrong, or has been revoked');
  if (wanted === 'admin') throw new ApiError('forbidden', "This call needs the admin key, not a tenant's");
  return tenant;
}
