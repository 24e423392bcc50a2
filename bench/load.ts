import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import type { Answer } from '../test/support/http';

export const CLIENTS = 16;
const MAX_ATTEMPTS = 10;

export function range(count: number): number[] {
  return Array.from({ length: count }, (_, index) => index);
}

export function inParallel<T, R>(items: T[], each: (item: T) => Promise<R>, clients = CLIENTS): Promise<R[]> {
  const limit = pLimit(clients);
  return Promise.all(items.map((item) => limit(each, item)));
}

export async function timed(work: () => Promise<unknown>): Promise<number> {
  const startedAt = performance.now();
  await work();
  return performance.now() - startedAt;
}

/** One after another, so that each has the machine to itself. */
export async function timings(count: number, work: (index: number) => Promise<unknown>): Promise<number[]> {
  return inParallel(range(count), (index) => timed(() => work(index)), 1);
}

/** A refused call would otherwise pass for a fast one. */
export async function ok(call: Promise<Answer>): Promise<Answer['body']> {
  const { status, body } = await call;
  if (status >= 300) throw new Error(`The API answered ${status}: ${JSON.stringify(body)}`);
  return body;
}

/** Repeats a write that timed out, as the API asks and the SDK does. */
export async function repeated(write: () => Promise<Answer>): Promise<Answer['body']> {
  for (let attempt = 1; ; attempt += 1) {
    const answer = await write();
    if (answer.status !== 503 || attempt === MAX_ATTEMPTS) return ok(Promise.resolve(answer));
    console.error(`${iso(Date.now())} repeating a write after a 503`);
    await sleep(1000 * Number(answer.headers.get('retry-after')));
  }
}

export function sleepUntil(at: number): Promise<void> {
  return sleep(Math.max(0, at - Date.now()));
}

export function wholeSecondIn(ms: number): number {
  return Math.ceil((Date.now() + ms) / 1000) * 1000;
}

/** A schedule made after its first instant skips that fire, which would pass for a lost run. */
export function assertMadeBefore(at: number): void {
  if (Date.now() > at - 1000) throw new Error('This machine was too slow to make the load before it was due');
}

export function iso(at: number): string {
  return new Date(at).toISOString();
}
