import { setTimeout as sleep } from 'node:timers/promises';
import { pythonWithTemporal } from '../test/support/example-builds';
import { Program, typescriptProgram } from '../test/support/program';
import type { Endpoints } from '../test/support/stack';

export interface Receipt {
  id: string;
  scheduledAt: number;
  receivedAt: number;
  covers: number;
}

/** Whether a run of a schedule that fires `everyMs` is that of the fire `at`, alone or merged with others. */
export function standsFor({ scheduledAt, covers }: Receipt, at: number, everyMs: number): boolean {
  return at <= scheduledAt && at > scheduledAt - covers * everyMs;
}

export type Language = 'typescript' | 'python';

/** A tenant's worker in a process of its own, and what its handler has received. */
export class Handler {
  private readonly parsed: Receipt[] = [];

  private constructor(readonly program: Program) {}

  static async start(stack: Endpoints, key: string, language: Language = 'typescript'): Promise<Handler> {
    const env = { NEVERLOST_GATEWAY: stack.gatewayAddress, NEVERLOST_API_KEY: key };
    const program =
      language === 'python'
        ? new Program('python', [await pythonWithTemporal(), 'bench/handlers/worker.py'], env)
        : typescriptProgram('bench/handlers/worker.ts', [], env);
    await program.prints('ready');
    return new Handler(program);
  }

  receipts(): Receipt[] {
    for (const [, id = '', ...numbers] of this.program.output.matchAll(/^got (\S+) (\d+) (\d+) (\d+)$/gm)) {
      const [scheduledAt = 0, receivedAt = 0, covers = 1] = numbers.map(Number);
      this.parsed.push({ id, scheduledAt, receivedAt, covers });
    }
    this.program.output = '';
    return this.parsed;
  }

  /** Waits until `count` receipts match, or until none has come for `patienceMs`. The rest count as lost. */
  async collect(
    count: number,
    matches: (receipt: Receipt) => boolean,
    patienceMs = 45_000,
  ): Promise<Receipt[]> {
    let found: Receipt[] = [];
    for (let giveUpAt = Date.now() + patienceMs; found.length < count && Date.now() < giveUpAt;) {
      await sleep(500);
      const now = this.receipts().filter(matches);
      if (now.length > found.length) giveUpAt = Date.now() + patienceMs;
      found = now;
    }
    return found;
  }
}

export function percentile(values: number[], fraction: number): number {
  const sorted = values.toSorted((a, b) => a - b);
  return sorted[Math.max(0, Math.ceil(sorted.length * fraction) - 1)] ?? NaN;
}

export interface Tally {
  /** One for each run that was expected, in order. A run that never came is infinitely late. */
  lagsMs: number[];
  p99Ms: number;
  lost: number;
  doubled: number;
  early: number;
}

export function tally(receipts: Receipt[], expected: number): Tally {
  const firsts = new Map(receipts.toReversed().map((each) => [`${each.id} ${each.scheduledAt}`, each]));
  const lags = [...firsts.values()].map(({ receivedAt, scheduledAt }) => receivedAt - scheduledAt);
  const lost = Math.max(0, expected - firsts.size);
  const lagsMs = [...lags.sort((a, b) => a - b), ...Array<number>(lost).fill(Infinity)];
  const early = lags.filter((lag) => lag < 0).length;
  return { lagsMs, p99Ms: percentile(lagsMs, 0.99), lost, doubled: receipts.length - firsts.size, early };
}
