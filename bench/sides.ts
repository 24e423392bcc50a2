import type { ScheduleSpec } from '@temporalio/client';
import { tenantTaskQueue } from '../domain/ids';
import type { Stack } from '../test/support/stack';
import type { TestTenant } from '../test/support/tenant';
import { inParallel, iso, ok, range, repeated } from './load';
import type { BareInput } from './peer/workflows';

export const PEER_QUEUE = 'peer';
const BATCH = 1000;

/** Daily at an instant, or on a grid that passes through it. */
export interface Rhythm {
  at: number;
  everyMs?: number;
}

/** The same load, asked of neverlost or of its peer. Both deliver to the tenant's queue, through the gateway. */
export interface Side {
  saveSchedule(id: string, rhythm: Rhythm): Promise<unknown>;
  addJobs(ids: string[], dueAt: number): Promise<unknown>;
  cancelJob(id: string): Promise<unknown>;
}

function timingOf({ at, everyMs }: Rhythm): object {
  const date = new Date(at);
  if (everyMs === undefined) {
    return {
      cron: `${date.getUTCSeconds()} ${date.getUTCMinutes()} ${date.getUTCHours()} * * *`,
      timezone: 'UTC',
    };
  }
  const isEachMinute = everyMs === 60_000 && at % everyMs === 0;
  return {
    startAt: iso(at),
    ...(isEachMinute ? { cron: '* * * * *', timezone: 'UTC' } : { every: `${everyMs}ms` }),
  };
}

export function neverlostSide(tenant: TestTenant): Side {
  return {
    saveSchedule: (id, rhythm) =>
      repeated(() => tenant.put(`/v1/schedules/${id}`, { ...timingOf(rhythm), handler: 'work' })),
    async addJobs(ids, dueAt) {
      for (const batch of range(Math.ceil(ids.length / BATCH))) {
        const jobs = ids
          .slice(batch * BATCH, (batch + 1) * BATCH)
          .map((id) => ({ id, runAt: iso(dueAt), handler: 'work' }));
        const { items } = await ok(tenant.post('/v1/jobs', { jobs }));
        const refused = items.find(({ status }: { status: number }) => status !== 201);
        if (refused) throw new Error(`A job was refused: ${JSON.stringify(refused)}`);
      }
    },
    cancelJob: (id) => ok(tenant.post(`/v1/jobs/${id}/cancel`)),
  };
}

function specOf({ at, everyMs }: Rhythm): ScheduleSpec {
  if (everyMs !== undefined)
    return { intervals: [{ every: everyMs, offset: at % everyMs }], startAt: new Date(at) };
  const date = new Date(at);
  return {
    calendars: [{ second: date.getUTCSeconds(), minute: date.getUTCMinutes(), hour: date.getUTCHours() }],
  };
}

/** Built-in Schedules with their default overlap policy, which skips as ours does, and bare delayed workflows. */
export function peerSide({ client }: Stack, tenant: TestTenant): Side {
  const inputOf = (id: string, dueAt?: number): [BareInput] => [
    { taskQueue: tenantTaskQueue(tenant.id, 'default'), id, dueAt },
  ];
  return {
    saveSchedule: (scheduleId, rhythm) =>
      client.schedule.create({
        scheduleId,
        spec: specOf(rhythm),
        action: {
          type: 'startWorkflow',
          workflowType: 'bare',
          taskQueue: PEER_QUEUE,
          args: inputOf(scheduleId),
        },
      }),
    addJobs: (ids, dueAt) =>
      inParallel(ids, (workflowId) => {
        const startDelay = Math.max(0, dueAt - Date.now());
        return client.workflow.start('bare', {
          workflowId,
          taskQueue: PEER_QUEUE,
          startDelay,
          args: inputOf(workflowId, dueAt),
        });
      }),
    cancelJob: (id) => client.workflow.getHandle(id).executeUpdate('cancel'),
  };
}
