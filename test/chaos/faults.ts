import { setTimeout as sleep } from 'node:timers/promises';
import type { Part } from '../support/part';
import type { Random } from '../support/random';
import { until } from '../support/until';

/** Longer than a workflow task may take, and than the heartbeat timeout. */
const LONG_FREEZE_MS = 12_000;
const RESTART_MS = 120_000;

export interface Fault {
  part: Part;
  signal: 'SIGKILL' | 'SIGSTOP';
  downMs: number;
}

/** Faults that strike together, after a calm. */
export interface Blow {
  calmMs: number;
  faults: Fault[];
}

function faultOn(part: Part, random: Random): Fault {
  if (random.chance(0.5)) return { part, signal: 'SIGKILL', downMs: random.between(0, 1000) };
  return {
    part,
    signal: 'SIGSTOP',
    downMs: random.chance(0.08) ? LONG_FREEZE_MS : random.between(200, 3000),
  };
}

/** Half of the faults strike the product's own processes, which take turns, and half the tenants' workers. */
export function planBlows(count: number, product: Part[], workers: Part[], random: Random): Blow[] {
  const blows: Blow[] = [];
  let turn = random.between(0, product.length - 1);
  for (let left = count; left > 0;) {
    const parts = new Set<Part>();
    for (let size = Math.min(left, random.chance(0.2) ? 2 : 1); parts.size < size;) {
      parts.add(random.chance(0.5) ? product[(turn += 1) % product.length]! : random.pick(workers));
    }
    blows.push({
      calmMs: random.between(300, 3500),
      faults: [...parts].map((part) => faultOn(part, random)),
    });
    left -= parts.size;
  }
  return blows;
}

/** Resolves once the part is up again. */
export async function inflict({ part, signal, downMs }: Fault): Promise<void> {
  if (signal === 'SIGKILL') await part.kill();
  else part.freeze();
  await sleep(downMs);
  if (signal === 'SIGSTOP') return part.thaw();
  // As a supervisor would: a worker exits if its gateway is down when it starts.
  await until(`${part.name} is up`, () => part.start().then(() => true), RESTART_MS);
}
