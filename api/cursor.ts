import { createHmac } from 'node:crypto';
import { digestOf } from '../domain/digest';
import { isSameKey } from '../tenants/keys';
import { invalidField } from './problem';

/** Signs Temporal's page tokens (in base64url), so that one is good only for the list that gave it. */
export class Cursors {
  /** `scope` names the list, its tenant and its filters. */
  constructor(
    private readonly secret: string,
    private readonly scope: unknown,
  ) {}

  seal(pageToken: string | undefined): string | null {
    if (!pageToken) return null;
    const signed = `cursor~${digestOf(this.scope)}~${pageToken}`;
    return `${pageToken}.${createHmac('sha256', this.secret).update(signed).digest('base64url')}`;
  }

  open(cursor: string | undefined): string | undefined {
    if (!cursor) return undefined;
    const [pageToken] = cursor.split('.');
    if (isSameKey(cursor, this.seal(pageToken) ?? '')) return pageToken;
    throw invalidField('cursor', cursor, 'must be a nextCursor of this list, with the same filters');
  }
}
