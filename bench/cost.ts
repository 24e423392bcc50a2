import { existsSync, readFileSync } from 'node:fs';
import type { Client } from '@temporalio/client';
import { inParallel } from './load';

/** Linux counts a process's time in hundredths of a second. */
const TICK_MS = 10;

/** With that of their children, living or ended: PostgreSQL's work is done in those. */
export function cpuMs(pids: Array<number | undefined>): number {
  return pids.reduce<number>((sum, pid) => {
    if (!existsSync(`/proc/${pid}`)) return sum;
    const times = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1]?.split(' ').slice(11, 15) ?? [];
    const children = readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').match(/\d+/g) ?? [];
    return times.reduce((all, ticks) => all + Number(ticks) * TICK_MS, sum + cpuMs(children.map(Number)));
  }, 0);
}

export function residentMb(pids: Array<number | undefined>): number {
  return pids.reduce<number>((sum, pid) => {
    const kb = /VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1];
    return sum + Number(kb) / 1024;
  }, 0);
}

/** Of every workflow on the server, the built-in scheduler's included. V2 schedules are not workflows. */
export async function stateTransitions(client: Client): Promise<number> {
  let sum = 0;
  const open: Array<[string, string]> = [];
  for (const query of ['', "TemporalNamespaceDivision = 'TemporalScheduler'"]) {
    for await (const { workflowId, runId, closeTime, raw } of client.workflow.list({
      query,
      pageSize: 1000,
    })) {
      if (closeTime) sum += Number(raw.stateTransitionCount);
      else open.push([workflowId, runId]);
    }
  }
  await inParallel(open, async (ids) => {
    const { raw } = await client.workflow.getHandle(...ids).describe();
    sum += Number(raw.workflowExecutionInfo?.stateTransitionCount);
  });
  return sum;
}
