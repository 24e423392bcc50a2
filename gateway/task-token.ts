import { createHmac, timingSafeEqual } from 'node:crypto';
import { status } from '@grpc/grpc-js';
import type { Stamp } from '../domain/hand-off';
import { Refusal } from './refusal';

const MAC_BYTES = 32;

/** What a worker's task token holds. The gateway keeps nothing, so any replica can take the report. */
export interface Ticket extends Stamp {
  /** Temporal's own token, which is unsigned and names no queue. */
  token: Uint8Array;
  /** For a parked run: its instant, and until when its completion may wait for a herd. */
  herd?: { queue: string; opensAt: number; holdUntilAt: number };
}

function macOf(secret: string, tenantId: string, body: Buffer): Buffer {
  return createHmac('sha256', secret).update(`task-token~${tenantId}~`).update(body).digest();
}

/** Signs task tokens for one tenant, so that no other can use one and nobody can make one up. */
export class TaskTokens {
  /** `previousSecret` only verifies, so that runs in flight can report after a rotation. */
  constructor(
    private readonly secret: string,
    private readonly previousSecret?: string,
  ) {}

  wrap(tenantId: string, { token, ...stamp }: Ticket): Buffer {
    const body = Buffer.concat([Buffer.from(`${JSON.stringify(stamp)}\n`), token]);
    return Buffer.concat([macOf(this.secret, tenantId, body), body]);
  }

  unwrap(tenantId: string, wrapped: Uint8Array | null | undefined): Ticket {
    const bytes = Buffer.from(wrapped ?? []);
    const body = bytes.subarray(MAC_BYTES);
    const isSignedWith = (secret: string | undefined): boolean =>
      secret !== undefined && timingSafeEqual(bytes.subarray(0, MAC_BYTES), macOf(secret, tenantId, body));
    if (body.length === 0 || ![this.secret, this.previousSecret].some(isSignedWith)) {
      throw new Refusal(status.NOT_FOUND, 'This task token was not given to this tenant');
    }
    const end = body.indexOf('\n');
    return {
      ...(JSON.parse(body.toString('utf8', 0, end)) as Omit<Ticket, 'token'>),
      token: body.subarray(end + 1),
    };
  }
}
