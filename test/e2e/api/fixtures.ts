import type { Answer, Caller } from '../../support/http';
import { until } from '../../support/until';

/** It does not fire while a test runs. */
export const IDLE = { every: '30d', handler: 'report' };
export const LATER = { delay: '1h', handler: 'expire' };

/** The body of an answer that has this status. */
export async function answered(status: number, call: Promise<Answer>) {
  const answer = await call;
  expect({ status: answer.status, body: answer.body }).toMatchObject({ status });
  return answer.body;
}

export function statusCounts(answers: { status: number }[]) {
  const counts: Record<number, number> = {};
  for (const { status } of answers) counts[status] = (counts[status] ?? 0) + 1;
  return counts;
}

export function numbered(prefix: string, count: number) {
  return Array.from({ length: count }, (_, index) => `${prefix}${index}`);
}

/** Every page of a list. */
export async function pagesOf(api: Caller, path: string): Promise<any[][]> {
  const pages = [];
  for (let cursor = ''; cursor !== null;) {
    const page = await answered(200, api.get(`${path}${path.includes('?') ? '&' : '?'}cursor=${cursor}`));
    pages.push(page.items);
    cursor = page.nextCursor;
  }
  return pages;
}

/** Waits until a list holds exactly these, by `jobId` or else by `id`, in any order. */
export async function listHolds(api: Caller, path: string, names: string[]) {
  await until(`${path} lists ${names.length} items`, async () => {
    const items = (await pagesOf(api, path)).flat();
    expect(items.map((item) => item.jobId ?? item.id).sort()).toEqual([...names].sort());
    return true;
  });
}

export function inState(api: Caller, path: string, state: string) {
  return until(`${path} is ${state}`, async () => {
    const { body } = await api.get(path);
    expect(body).toMatchObject({ state });
    return body;
  });
}
