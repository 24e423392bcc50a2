/** What one thing costs, in all of PostgreSQL, the Temporal server and the platform. */
export interface Cost {
  cpuMs: number;
  transitions: number;
  bytes: number;
}

export const MEASURES = ['cpuMs', 'transitions', 'bytes'] as const;

export interface Costs {
  /** To make one, and keep it asleep. */
  schedule: Cost;
  /** One fire of a schedule, from its staging to its schedule's note of its end. */
  run: Cost;
  /** To accept one, and keep it pending. */
  job: Cost;
  /** The part of a run's CPU that is spent between its instant and its handler. */
  dispatchCpuMs: number;
  /** How long one write takes. A shard makes its writes one at a time. */
  writeMs: number;
}

export interface Load {
  schedules: number;
  jobs: number;
  runs: number;
}

export const TARGET = {
  schedules: 10_000_000,
  jobs: 5_000_000,
  runsPerSecond: 1000,
  burst: 20_000,
  burstSeconds: 2,
};
const RETENTION_SECONDS = 30 * 86_400;
/** Cores and shards are planned to be half busy. */
const HEADROOM = 2;

export function predict({ schedule, run, job }: Costs, load: Load): Cost {
  const [cpuMs = 0, transitions = 0, bytes = 0] = MEASURES.map(
    (measure) => schedule[measure] * load.schedules + job[measure] * load.jobs + run[measure] * load.runs,
  );
  return { cpuMs, transitions, bytes };
}

/** Assumes that costs stay linear, which two sizes on one machine cannot show. */
export function project(costs: Costs): Record<string, number> {
  const { schedules, jobs, runsPerSecond, burst, burstSeconds } = TARGET;
  const writesPerSecond = runsPerSecond * costs.run.transitions;
  const burstPerSecond = burst / burstSeconds;
  const shards = (HEADROOM * Math.max(writesPerSecond, burstPerSecond) * costs.writeMs) / 1000;
  return {
    'writes a second at 1,000 runs a second': writesPerSecond,
    'cores for 1,000 runs a second, half busy': (HEADROOM * runsPerSecond * costs.run.cpuMs) / 1000,
    'cores, fully busy, for a burst of 20,000 within 2 s': (burstPerSecond * costs.dispatchCpuMs) / 1000,
    'history shards, at least': 2 ** Math.ceil(Math.log2(shards)),
    'GB for 10 million schedules': predict(costs, { schedules, jobs: 0, runs: 0 }).bytes / 1e9,
    'GB for 5 million pending jobs': predict(costs, { schedules: 0, jobs, runs: 0 }).bytes / 1e9,
    'GB for 30 days of runs':
      predict(costs, { schedules: 0, jobs: 0, runs: runsPerSecond * RETENTION_SECONDS }).bytes / 1e9,
  };
}
