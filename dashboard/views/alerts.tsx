import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Alert, AlertQuery, AlertType, OwnTenant } from '../../sdk/client';
import { announce, useAction } from '../action';
import { Field } from '../components/field';
import { Filter } from '../components/filter';
import { Form, Submit } from '../components/form';
import { Loaded } from '../components/loaded';
import { Card, Heading } from '../components/page';
import { ownerOf } from '../components/run-story';
import { labelsOf, type Look, RUN_LOOKS, State } from '../components/state';
import { type Column, PAGE_SIZE, Pager, Table } from '../components/table';
import { Relative } from '../components/time';
import { PACE_MS, useLive } from '../live';
import { href, type Query } from '../route';
import { call } from '../session';

const LOOKS: Record<AlertType, Look> = {
  'run.failed': RUN_LOOKS.FAILED,
  'run.missed': RUN_LOOKS.MISSED,
  'run.skipped': RUN_LOOKS.SKIPPED_OVERLAP,
  'run.unclaimed': ['Unclaimed', 'warn', 'dots'],
  'schedule.overdue': ['Overdue', 'bad', 'clock'],
};

function causeOf({ runId, scheduleId, jobId, queue }: Alert): string {
  if (runId) return href(['runs', runId]);
  return scheduleId ? href(['schedules', scheduleId]) : href(['runs'], { jobId, queue });
}

const COLUMNS: Array<Column<Alert>> = [
  { title: 'Type', isTight: true, cell: ({ type }) => <State look={LOOKS[type]} /> },
  {
    title: 'Alert',
    cell: (alert) => (
      <>
        <a class="name" href={causeOf(alert)}>
          {ownerOf(alert) || (alert.queue ?? alert.type)}
        </a>
        <div class="muted">{alert.message}</div>
      </>
    ),
  },
  { title: 'Raised', isTight: true, cell: ({ raisedAt }) => <Relative at={raisedAt} /> },
];

function Webhook({ tenant }: { tenant: OwnTenant }): VNode {
  const [url, setUrl] = useState(tenant.alertWebhook ?? '');
  const action = useAction(async () => {
    const { alertWebhook } = await call((client) =>
      client.tenant.update({ alertWebhook: url.trim() || null }),
    );
    announce(alertWebhook ? 'The webhook is saved.' : 'The webhook is removed.');
  });
  return (
    <div class="padded">
      <Form
        action={action}
        fields={['alertWebhook']}
        buttons={<Submit action={action} label="Save webhook" />}
      >
        <Field
          name="alertWebhook"
          label="URL"
          placeholder="https://"
          hint="Each alert is posted here, signed, and retried if that fails. Leave it empty for none."
          value={url}
          onChange={setUrl}
        />
        <details>
          <summary>Signing secret</summary>
          <pre class="sample">{tenant.webhookSecret}</pre>
          <p class="small muted">Verify alerts with any Standard Webhooks library.</p>
        </details>
      </Form>
    </div>
  );
}

export function Alerts({ query: { type, cursor } }: { query: Query }): VNode {
  const query = { type, cursor, limit: PAGE_SIZE } as AlertQuery;
  const live = useLive((client) => client.alerts.page(query), query, PACE_MS.list);
  const tenant = useLive((client) => client.tenant.get(), null, PACE_MS.once);
  return (
    <>
      <Heading title="Alerts" about="A lasting condition alerts once, not for every fire." />
      <div class="filters" role="search">
        <Filter name="type" label="Type" options={labelsOf(LOOKS)} />
      </div>
      <div class="columns">
        <div class="card">
          <Loaded live={live}>
            {({ items, nextCursor }) => (
              <>
                <Table rows={items} keyOf={({ id }) => id} columns={COLUMNS} empty="No alerts." />
                <Pager nextCursor={nextCursor} />
              </>
            )}
          </Loaded>
        </div>
        <Card title="Webhook">
          <Loaded live={tenant}>{(data) => <Webhook tenant={data} />}</Loaded>
        </Card>
      </div>
    </>
  );
}
