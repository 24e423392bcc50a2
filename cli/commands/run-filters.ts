import type { Command } from 'commander';
import { z } from 'zod';
import { runFilterFields } from '../../domain/api/run';
import type { Run } from '../../sdk/client';
import type { Line } from '../terminal/output';
import { checked, PAST_HELP, type Range, rangeOf } from './arguments';
import { repeated } from './values';

export interface RunFilters extends Range {
  state?: Run['state'][];
  queue?: string;
}

/** The filters that jobs and runs share. */
export function withRunFilters(command: Command): Command {
  return command
    .option('--state <state>', 'such as RUNNING, FAILED or MISSED (repeatable)', repeated)
    .option('--queue <name>', 'only those on this queue')
    .option('--from <time>', `scheduled at or after: ${PAST_HELP}`)
    .option('--to <time>', 'scheduled before');
}

export function runFiltersOf(options: RunFilters): RunFilters {
  const { state } = checked(z.object({ state: runFilterFields.state }), options);
  return { state, queue: options.queue, ...rangeOf(options) };
}

export function cancellation({ id, jobId, state }: Run): Line[] {
  return state === 'CANCELED'
    ? [`Cancelled ${jobId ?? id}.`]
    : [
        `${jobId ?? id} is running, and its worker is being told. See how it ends: neverlost runs get ${id} --follow`,
      ];
}
