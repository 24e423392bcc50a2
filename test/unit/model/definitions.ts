import { digestOf } from '../../../domain/digest';
import { toInstant } from '../../../domain/instant';
import {
  type Definition,
  MISFIRE_POLICIES,
  OVERLAPS,
  scheduleBodySchema,
} from '../../../domain/schedule-definition';
import type { Change } from '../../../domain/schedule/command';
import type { Random } from '../../support/random';

/** Two minutes before New York's clocks go back. */
export const BEGINS_AT = Date.parse('2026-11-01T05:58:00Z');

export const POLICY_PAIRS = OVERLAPS.flatMap((overlap) =>
  MISFIRE_POLICIES.map((policy) => ({ overlap, policy })),
);
export type PolicyPair = (typeof POLICY_PAIRS)[number];
export type Put = Extract<Change, { type: 'put' }>;

export function putOf(body: object): Put {
  const { paused, ...definition } = scheduleBodySchema.parse({ handler: 'work', ...body });
  return { type: 'put', definition, digest: digestOf(definition), paused };
}

/** Fires are about a minute apart, so leads, windows, spreads and runs are each sometimes longer than that. */
const TIMINGS = [
  { cron: '* * * * *', timezone: 'UTC' },
  { cron: '0,20 * * * * *', timezone: 'UTC' },
  { cron: '*/2 * * * *', timezone: 'America/New_York' },
  { every: '1m' },
  { every: '45s' },
  { every: '5m' },
  { every: '1m', anchor: 'completion' },
  { every: '40s', anchor: 'completion' },
];

function randomTiming(random: Random): object {
  const startAt = BEGINS_AT + random.between(-100, 150) * 1000;
  return {
    ...random.pick(TIMINGS),
    startAt: random.chance(0.15) ? toInstant(startAt) : undefined,
    endAt: random.chance(0.15) ? toInstant(startAt + random.between(130, 400) * 1000) : undefined,
    maxRuns: random.chance(0.2) ? random.between(1, 5) : undefined,
    spread: random.chance(0.2) ? random.pick(['20s', '150s']) : undefined,
  };
}

/** Parsing costs more than a whole history, so definitions are made once and drawn from. */
export class Definitions {
  private readonly timings: object[];
  private readonly made = new Map<number, Put>();

  constructor(random: Random) {
    this.timings = Array.from({ length: 96 }, () => randomTiming(random));
  }

  get timingCount(): number {
    return this.timings.length;
  }

  /** `variant`, 0 to 2, changes the misfire window and the payload. */
  put(timing: number, pair: number, variant: number): Put {
    const key = (timing * POLICY_PAIRS.length + pair) * 3 + variant;
    if (!this.made.has(key)) {
      const { overlap, policy } = POLICY_PAIRS[pair]!;
      const misfire = { policy, window: [undefined, '30s', '150s'][variant] };
      this.made.set(key, putOf({ ...this.timings[timing], overlap, misfire, payload: variant }));
    }
    return this.made.get(key)!;
  }
}

/** A timing with no fire in any history, so that what is owed can run out. */
export const DORMANT: Put = { ...putOf({ every: '3000d', overlap: 'QUEUE' }), paused: false };

export function isAnchored({ anchor }: Definition): boolean {
  return anchor === 'completion';
}
