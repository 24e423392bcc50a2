import {
  alertWorkflowId,
  conditionWorkflowId,
  tenantWorkflowId,
  WATCHDOG_WORKFLOW_ID,
} from '../../domain/ids';
import { untilAlerts } from '../support/alerts';
import { admin, newTenant } from '../support/tenant';
import { until } from '../support/until';
import { startReceiver } from '../support/webhook';
import type { Studio } from './studio';

type Scene = (studio: Studio) => Promise<void>;

const NOW = { delay: '0ms' };
const SOON_AGAIN = { maxAttempts: 2, initialBackoff: '100ms' };

const JOBS = {
  'run-retried': { ...NOW, handler: 'failing', payload: { succeedsAt: 2 }, retry: SOON_AGAIN },
  'run-failed': { ...NOW, handler: 'failing', retry: SOON_AGAIN },
  'run-redelivered': { ...NOW, handler: 'silent', heartbeatTimeout: '1s', retry: { maxAttempts: 1 } },
  'run-expired': { ...NOW, handler: 'quick', queue: 'nobody', expiresAfter: '1s' },
};

const jobsLeftAlone = Object.entries(JOBS).map(
  ([name, job]): Scene =>
    async (studio) =>
      studio.keepClosed(name, (await studio.call('put', `jobs/${name}`, job)).id),
);

const jobMoved: Scene = async (studio) => {
  const { id } = await studio.call('put', 'jobs/moved', { delay: '1d', handler: 'quick' });
  const { runId } = await studio.stack.client.workflow.getHandle(id).describe();
  await studio.call('put', 'jobs/moved', { delay: '2s', handler: 'quick' });
  await studio.keepClosed('run-moved', id, runId);
  await studio.keepClosed('run-after-move', id);
};

const jobCanceled: Scene = async (studio) => {
  const { id } = await studio.call('put', 'jobs/canceled', { ...NOW, handler: 'long' });
  await studio.runIn('RUNNING', 'jobId=canceled');
  await studio.call('post', 'jobs/canceled/cancel');
  await studio.keepClosed('run-canceled', id);
};

const scheduleStaged: Scene = async (studio) => {
  const { workflowId } = studio.schedule('staged');
  await studio.call('put', 'schedules/staged', { every: '19s', handler: 'quick' });
  const { runId } = await studio.schedule('staged').describe();
  const withdrawn = await studio.runIn('SCHEDULED', 'scheduleId=staged');
  await studio.call('put', 'schedules/staged', { every: '2s', handler: 'quick' });
  await studio.keepClosed('run-withdrawn', withdrawn.id);
  await studio.keep('run-staged', (await studio.runIn('SUCCEEDED', 'scheduleId=staged')).id);
  await studio.keepClosed('schedule-staging-until-continued', workflowId, runId);
  await studio.call('delete', 'schedules/staged');
};

const scheduleSkipping: Scene = async (studio) => {
  await studio.call('put', 'schedules/skipping', { every: '2s', handler: 'long' });
  const skipped = await studio.runIn('SKIPPED_OVERLAP', 'scheduleId=skipping');
  await studio.call('post', 'schedules/skipping/pause', {});
  await studio.keepClosed('run-skipped', skipped.id);
  await studio.keep('schedule-paused-with-open-run', studio.schedule('skipping').workflowId);
};

const scheduleCarrying: Scene = async (studio) => {
  const definition = { every: '300d', handler: 'long', overlap: 'QUEUE' };
  const schedule = studio.schedule('carrying');
  await studio.call('put', 'schedules/carrying', definition);
  const open = await studio.call('post', 'schedules/carrying/runs', {});
  const held = await studio.call('post', 'schedules/carrying/runs', {});
  const { runId } = await schedule.describe();
  for (let payload = 0; (await schedule.describe()).runId === runId; payload++) {
    await studio.call('put', 'schedules/carrying', { ...definition, payload });
  }
  studio.released.add(open.id).add(held.id);
  await studio.keepClosed('run-held-and-carried', held.id);
  await studio.call('delete', 'schedules/carrying');
  await studio.keepClosed('schedule-carrying-until-deleted', schedule.workflowId);
};

const scheduleAsleep: Scene = async (studio) => {
  const definition = { cron: '0 2 1 1 *', timezone: 'America/New_York', handler: 'quick' };
  await studio.call('put', 'schedules/asleep', definition);
  const range = { from: '2024-01-01T00:00:00Z', to: '2025-06-01T00:00:00Z' };
  const { id } = await studio.call('post', 'schedules/asleep/backfills', range);
  await until('the backfill has ended', async () => {
    return (await studio.call('get', `schedules/asleep/backfills/${id}`)).status === 'COMPLETED';
  });
  await studio.keep('schedule-asleep-after-backfill', studio.schedule('asleep').workflowId);
};

const tenantChanged: Scene = async (studio) => {
  const calls = admin(studio.stack);
  await calls.post('/v1/admin/tenants', { id: 'changed' });
  await calls.patch('/v1/admin/tenants/changed', { quotas: { activeSchedules: 10 } });
  const { body: key } = await calls.post('/v1/admin/tenants/changed/keys', {});
  await calls.delete(`/v1/admin/tenants/changed/keys/${key.id}`);
  await studio.keep('tenant-changed', tenantWorkflowId('changed'));
};

const alertPosted: Scene = async (studio) => {
  const receiver = await startReceiver((response) => {
    response.writeHead(receiver.received.length === 1 ? 500 : 200).end();
  });
  const tenant = await newTenant(studio.stack, { id: 'alerted' });
  await tenant.patch('/v1/tenant', { alertWebhook: receiver.url });
  await tenant.put('/v1/jobs/missed', { ...NOW, handler: 'quick', expiresAfter: '1s' });
  const [alert] = await untilAlerts(tenant, 'run.missed');
  await studio.keepClosed('alert-posted-at-second-try', alertWorkflowId(tenant.id, alert!.id));
  await studio.keep('condition-lasting', conditionWorkflowId(tenant.id, 'run.missed', 'quick'));
  await receiver.close();
};

const watchdogAsleep: Scene = async (studio) => {
  const watchdog = studio.stack.client.workflow.getHandle(WATCHDOG_WORKFLOW_ID);
  await until('it has swept and sleeps', async () => {
    return (await watchdog.fetchHistory()).events?.some((event) => event.timerStartedEventAttributes);
  });
  await studio.keep('watchdog-asleep', WATCHDOG_WORKFLOW_ID);
};

export const SCENES: Scene[] = [
  ...[...jobsLeftAlone, jobMoved, jobCanceled],
  ...[scheduleStaged, scheduleSkipping, scheduleCarrying, scheduleAsleep],
  ...[tenantChanged, alertPosted, watchdogAsleep],
];
