import { type Command, Option } from 'commander';
import { ALERT_TYPES } from '../../domain/api/alert';
import type { Alert, AlertQuery, OwnTenant } from '../../sdk/client';
import { type ApiOptions, connect } from '../connect';
import { type Line, show, styled } from '../terminal/output';
import { type Columns, details, table } from '../terminal/table';
import { localTime } from '../terminal/time';
import { Zones } from '../views/zones';
import { define, defineCall } from './define';
import { defineList, type ListOptions, showList } from './listing';

function alertColumns(zones?: Zones): Columns<Alert> {
  return {
    RAISED: (alert) => localTime(alert.raisedAt, zones?.of(alert)),
    TYPE: ({ type }) => styled('yellow', type),
    ...(zones ? {} : { TENANT: ({ tenantId }: Alert) => tenantId }),
    ABOUT: ({ scheduleId, jobId, queue }) => scheduleId ?? jobId ?? queue,
    MESSAGE: ({ message }) => message,
  };
}

function listAlerts({
  type,
  allTenants,
  ...options
}: ListOptions & AlertQuery & { allTenants?: boolean }): Promise<void> {
  const client = connect(options, allTenants ? 'adminKey' : 'apiKey');
  return showList(options, {
    items: (page) => (allTenants ? client.admin.alerts : client.alerts).list({ type, ...page }),
    view: async (alerts) =>
      table(alerts, alertColumns(allTenants ? undefined : await new Zones(client).load(alerts))),
    none: 'No alerts found.',
  });
}

function webhookDetails({
  alertWebhook,
  webhookSecret,
}: Pick<OwnTenant, 'alertWebhook' | 'webhookSecret'>): Line[] {
  return alertWebhook
    ? details({ Webhook: alertWebhook, 'Signing secret': webhookSecret })
    : ['No webhook is set. Set one with: neverlost alerts webhook --set URL'];
}

export function register(program: Command): void {
  const group = define(program, 'alerts', 'list alerts, and say where they are sent', [
    'alerts --type run.failed',
    'alerts webhook --set https://hooks.example.com/neverlost',
  ]).alias('alert');

  defineList(group, 'list alerts: those still being posted, then the newest', [
    'alerts list --type run.missed --json',
  ])
    .option('--type <type>', ALERT_TYPES.join(', '))
    .option('-A, --all-tenants', 'those of every tenant; takes the admin key')
    .action(listAlerts);

  defineCall(group, 'webhook', 'show or change the webhook that alerts are posted to', [
    'alerts webhook',
    'alerts webhook --set https://hooks.example.com/neverlost',
  ])
    .option('--set <url>', 'post alerts here')
    .addOption(new Option('--remove', 'post them nowhere').conflicts('set'))
    .action(async ({ set, remove, ...options }: ApiOptions & { set?: string; remove?: boolean }) => {
      const { tenant } = connect(options);
      const isChange = set !== undefined || remove;
      const { alertWebhook, webhookSecret } = await (isChange
        ? tenant.update({ alertWebhook: set ?? null })
        : tenant.get());
      show(options, { alertWebhook, webhookSecret }, webhookDetails);
    });
}
