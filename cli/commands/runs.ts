import type { Command } from 'commander';
import type { Run, RunQuery } from '../../sdk/client';
import { type ApiOptions, connect } from '../connect';
import { FOLLOW_HELP, followRuns, type RunOptions, showRun } from '../follow';
import { show } from '../terminal/output';
import { table } from '../terminal/table';
import { runColumns } from '../views/run';
import { Zones } from '../views/zones';
import { define, defineCall } from './define';
import { repeated } from './values';
import { defineList, type ListOptions, showList } from './listing';
import { cancellation, type RunFilters, runFiltersOf, withRunFilters } from './run-filters';

interface RunListOptions extends ListOptions, RunFilters, Pick<RunQuery, 'trigger'> {
  schedule?: string;
  job?: string;
  allTenants?: boolean;
  follow?: boolean;
}

async function listRuns(options: RunListOptions): Promise<void> {
  const { schedule: scheduleId, job: jobId, trigger, allTenants, json, limit, all } = options;
  const query = { ...runFiltersOf(options), scheduleId, jobId, trigger };
  const client = connect(options, allTenants ? 'adminKey' : 'apiKey');
  const list = (page: RunQuery): AsyncIterable<Run> =>
    (allTenants ? client.admin.runs : client.runs).list(page);
  // The admin key cannot read a tenant's schedules.
  const zones = allTenants || json ? undefined : new Zones(client);
  if (options.follow) return followRuns({ list, query, limit: all ? Infinity : limit, zones, json });
  await showList(options, {
    items: (page) => list({ ...query, ...page }),
    view: async (runs) => table(runs, runColumns(await zones?.load(runs))),
    none: 'No runs found.',
  });
}

export function register(program: Command): void {
  const group = define(program, 'runs', 'list, follow, cancel and retry runs', [
    'runs --schedule nightly',
    'runs --state failed,missed --from 24h',
    'runs --follow',
    'runs retry default~job~expire-cart-8812',
  ]).alias('run');

  withRunFilters(
    defineList(group, 'list runs: the open ones, then those that ended last', [
      'runs list --schedule nightly --state failed',
      'runs list --follow --json',
    ]),
  )
    .option('-s, --schedule <id>', 'only those of this schedule')
    .option('--job <id>', 'only those of this job')
    .option('--trigger <trigger>', 'SCHEDULE, JOB, MANUAL, BACKFILL or RETRY (repeatable)', repeated)
    .option('-A, --all-tenants', 'those of every tenant; takes the admin key')
    .option('-f, --follow', 'go on printing runs as they change; with --json, one object a line')
    .action(listRuns);

  defineCall(group, 'get <id>', 'show a run, with its attempts and result', [
    'runs get default~job~first --follow',
  ])
    .aliases(['view', 'describe'])
    .option('-f, --follow', FOLLOW_HELP)
    .action(async (id: string, options: RunOptions) => {
      const client = connect(options);
      await showRun(client, await client.runs.get(id), options);
    });

  defineCall(group, 'cancel <id>', 'cancel a run', ['runs cancel default~job~first']).action(
    async (id: string, options: ApiOptions) =>
      show(options, await connect(options).runs.cancel(id), cancellation),
  );

  defineCall(group, 'retry <id>', 'make a new run from a failed, cancelled, missed or skipped one', [
    'runs retry default~job~first --follow',
  ])
    .option('--idempotency-key <key>', 'commands with the same key make one run')
    .option('-f, --follow', FOLLOW_HELP)
    .action(async (id: string, options: RunOptions & { idempotencyKey?: string }) => {
      const client = connect(options);
      await showRun(client, await client.runs.retry(id, { idempotencyKey: options.idempotencyKey }), options);
    });
}
