import { createHmac } from 'node:crypto';
import { digestOf } from '../domain/digest';
import { isSameKey } from '../tenants/keys';
import { invalidField } from './problem';
import type { Services } from './route';

/** Signs Temporal's page tokens (in base64url), so that one is good only for the list that gave it. */
export class Cursors {
  /** `scope` names the list, its tenant and its filters. */
  constructor(
    private readonly secrets: Pick<Services, 'secret' | 'previousSecret'>,
    private readonly scope: unknown,
  ) {}

  seal(pageToken: string | undefined, secret = this.secrets.secret): string | null {
    if (!pageToken) return null;
    const signed = `cursor~${digestOf(this.scope)}~${pageToken}`;
    return `${pageToken}.${createHmac('sha256', secret).update(signed).digest('base64url')}`;
  }

  open(cursor: string | undefined): string | undefined {
    if (!cursor) return undefined;
    const [pageToken] = cursor.split('.');
    const sealed = [this.seal(pageToken), this.seal(pageToken, this.secrets.previousSecret)];
    if (sealed.some((genuine) => isSameKey(cursor, genuine ?? ''))) return pageToken;
    throw invalidField('cursor', cursor, 'must be a nextCursor of this list, with the same filters');
  }
}
