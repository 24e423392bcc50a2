import { createHmac, timingSafeEqual } from 'node:crypto';
import { status } from '@grpc/grpc-js';
import type { Stamp } from '../domain/hand-off';
import { Refusal } from './refusal';

const MAC_BYTES = 32;

/** What a worker's task token holds. The gateway keeps nothing, so any replica can take the report. */
export interface Ticket extends Stamp {
  /** Temporal's own token, which is unsigned and names no queue. */
  token: Uint8Array;
}

/** Signs task tokens for one tenant, so that no other can use one and nobody can make one up. */
export class TaskTokens {
  constructor(private readonly secret: string) {}

  wrap(tenantId: string, { token, ...stamp }: Ticket): Buffer {
    const body = Buffer.concat([Buffer.from(`${JSON.stringify(stamp)}\n`), token]);
    return Buffer.concat([this.mac(tenantId, body), body]);
  }

  unwrap(tenantId: string, wrapped: Uint8Array | null | undefined): Ticket {
    const bytes = Buffer.from(wrapped ?? []);
    const body = bytes.subarray(MAC_BYTES);
    if (body.length === 0 || !timingSafeEqual(bytes.subarray(0, MAC_BYTES), this.mac(tenantId, body))) {
      throw new Refusal(status.NOT_FOUND, 'This task token was not given to this tenant');
    }
    const end = body.indexOf('\n');
    return {
      ...(JSON.parse(body.toString('utf8', 0, end)) as Omit<Ticket, 'token'>),
      token: body.subarray(end + 1),
    };
  }

  private mac(tenantId: string, body: Buffer): Buffer {
    return createHmac('sha256', this.secret).update(`task-token~${tenantId}~`).update(body).digest();
  }
}
