import type { InjectedSinks } from '@temporalio/worker';
import { ENDED_STATES, TRIGGERS } from '../domain/run/run';
import type { Log } from '../temporal-config/log';
import { counter } from '../temporal-config/metrics';
import type { PlatformSinks } from '../workflows/messages/sinks';

const runsEnded = counter('runs_ended', 'Runs that ended.', ['state', 'trigger']);

export function sinksWith(log: Log, onRunEnded: () => void): InjectedSinks<PlatformSinks> {
  // Prometheus sees no increase in a series that begins above zero.
  for (const state of ENDED_STATES) for (const trigger of TRIGGERS) runsEnded.inc({ state, trigger }, 0);
  return {
    runs: {
      ended: {
        fn({ workflowId: runId }, { tenantId, trigger }, state) {
          onRunEnded();
          runsEnded.inc({ state, trigger });
          const level = state === 'FAILED' || state === 'MISSED' ? 'info' : 'debug';
          log[level]({ tenantId, runId, state }, 'A run ended');
        },
      },
    },
  };
}
