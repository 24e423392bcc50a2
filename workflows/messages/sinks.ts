import type { Sinks } from '@temporalio/workflow';
import type { RunIdentity } from '../../domain/run/input';
import type { EndedState } from '../../domain/run/run';

/** For metrics and logs only. A call writes no history, and a crash can lose or repeat one. */
export interface PlatformSinks extends Sinks {
  runs: { ended(identity: RunIdentity, state: EndedState): void };
}
