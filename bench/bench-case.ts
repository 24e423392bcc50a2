import type { Report } from './report';
import type { Contender } from './rig';

export interface Bench {
  report: Report;
  /** The version of built-in Schedules to measure. The `herd` case tries both, and leaves the better one here. */
  peer: Exclude<Contender, 'neverlost'>;
}

export type Case = (bench: Bench) => Promise<void>;
