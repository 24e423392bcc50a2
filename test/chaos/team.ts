import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Run } from '../../domain/run/run';
import type { Answer, Caller } from '../support/http';
import { Part } from '../support/part';
import { typescriptProgram } from '../support/program';
import type { Stack } from '../support/stack';
import type { TestTenant } from '../support/tenant';
import { readReceipts, type Receipt } from './receipts';

/** From the last fault: between faults a slow machine can stay minutes behind, and every call with it. */
const GIVE_UP_MS = 180_000;
const SLOW_MS = 30_000;
const REPEAT_AFTER_MS = 500;

/** A lost hand-off is found by the heartbeat timeout, so that is short, and so are the backoffs. */
export const TEMPLATE = {
  handler: 'work',
  heartbeatTimeout: '5s',
  retry: { maxAttempts: 3, initialBackoff: '1s', multiplier: 2 },
};

export interface Answered extends Answer {
  sentAt: number;
  answeredAt: number;
  /** Earlier tries got no answer, and any of them may have applied. */
  isRepeat: boolean;
}

/** One tenant: its calls to the API, its worker's process, and what it has been promised. */
export class Team {
  readonly worker: Part;
  /** Runs that a 2xx has named. */
  readonly accepted = new Set<string>();
  /** Runs whose cancel was asked for, and the status of the answer. */
  readonly cancels = new Map<string, number>();
  /** Answers that were wrong in themselves. */
  readonly complaints: string[] = [];
  writes = 0;
  repeatedWrites = 0;
  slowestCallMs = 0;
  lastFaultAt = 0;
  private readonly logPath: string;

  constructor(
    stack: Stack,
    readonly tenant: TestTenant,
    private readonly log: (line: string) => void,
  ) {
    this.logPath = join(stack.dataDir, `${tenant.id}.receipts`);
    writeFileSync(this.logPath, '');
    const env = { NEVERLOST_GATEWAY: stack.gatewayAddress, NEVERLOST_API_KEY: tenant.key };
    this.worker = new Part(`${tenant.id}-worker`, async () => {
      const program = typescriptProgram('test/chaos/tenant-process.ts', [this.logPath], env);
      await program.prints('tenant worker is ready');
      return program;
    });
  }

  /** Repeats a call until it has a real answer, as the contract tells callers to. */
  async call(
    method: keyof Caller,
    path: string,
    body?: unknown,
    headers?: Record<string, string>,
  ): Promise<Answered> {
    const sentAt = Date.now();
    for (
      let isRepeat = false;
      Date.now() < Math.max(sentAt, this.lastFaultAt) + GIVE_UP_MS;
      isRepeat = true
    ) {
      const answer = await this.tenant[method](path, body, headers).catch(() => undefined);
      if (answer?.status === 500) this.complaints.push(`${method} ${path} answered 500`);
      if (answer && answer.status < 500 && answer.status !== 429) {
        const tookMs = Date.now() - sentAt;
        this.slowestCallMs = Math.max(this.slowestCallMs, tookMs);
        if (tookMs > SLOW_MS)
          this.log(`slow: ${method} ${path} answered ${answer.status} after ${tookMs} ms`);
        this.writes += Number(method !== 'get');
        this.repeatedWrites += Number(method !== 'get' && isRepeat);
        return { ...answer, sentAt, answeredAt: Date.now(), isRepeat };
      }
      await sleep(REPEAT_AFTER_MS);
    }
    throw new Error(`${method} ${path} had no answer in ${GIVE_UP_MS} ms without a fault`);
  }

  expect(answer: Answered, statuses: number[], what: string): boolean {
    if (statuses.includes(answer.status)) return true;
    this.complaints.push(`${what} answered ${answer.status}: ${answer.body.detail}`);
    return false;
  }

  async cancel(runId: string): Promise<void> {
    const answer = await this.call('post', `/v1/runs/${runId}/cancel`);
    // A staged run that has been withdrawn meanwhile is not history.
    this.expect(
      answer,
      this.accepted.has(runId) ? [200, 202, 409] : [200, 202, 404, 409],
      `cancel of ${runId}`,
    );
    if (this.cancels.get(runId) !== 200) this.cancels.set(runId, answer.status);
    if (answer.status < 300) this.accepted.add(runId);
  }

  async list<T = Run>(path: string): Promise<T[]> {
    const items: T[] = [];
    for (let cursor = ''; ;) {
      const { body } = await this.call('get', `${path}${path.includes('?') ? '&' : '?'}limit=1000${cursor}`);
      items.push(...body.items);
      if (!body.nextCursor) return items;
      cursor = `&cursor=${encodeURIComponent(body.nextCursor)}`;
    }
  }

  receipts(): Receipt[] {
    return readReceipts(this.logPath);
  }
}
