import type { Command } from 'commander';
import { jobBodySchema } from '../../domain/run/job';
import { type ApiOptions, connect } from '../connect';
import { FOLLOW_HELP, type RunOptions, showRun } from '../follow';
import { show } from '../terminal/output';
import { table } from '../terminal/table';
import { jobColumns } from '../views/run';
import { checked, requestOf, type TemplateOptions, withTemplateOptions } from './arguments';
import { define, defineCall } from './define';
import { defineList, type ListOptions, showList } from './listing';
import { cancellation, type RunFilters, runFiltersOf, withRunFilters } from './run-filters';

type PutOptions = RunOptions & TemplateOptions & { delay?: string; runAt?: string };

async function put(id: string, { url, json, follow, ...fields }: PutOptions): Promise<void> {
  const delay = fields.delay ?? (fields.runAt === undefined ? '0s' : undefined);
  const body = checked(jobBodySchema, { ...requestOf(fields), delay });
  const client = connect({ url });
  await showRun(client, await client.jobs.put(id, body), { json, follow });
}

export function register(program: Command): void {
  const group = define(program, 'jobs', 'list, create, move and cancel one-off jobs', [
    'jobs --state scheduled',
    `jobs put expire-cart-8812 --delay 30m --handler expireCart --payload '{"cartId": 8812}'`,
    'jobs cancel expire-cart-8812',
  ]).alias('job');

  withRunFilters(defineList(group, 'list jobs', ['jobs list --state failed --from 24h'])).action(
    (options: ListOptions & RunFilters) =>
      showList(options, {
        items: (page) => connect(options).jobs.list({ ...runFiltersOf(options), ...page }),
        view: (jobs) => table(jobs, jobColumns),
        none: 'No jobs found. Make one with "neverlost jobs put".',
      }),
  );

  withTemplateOptions(
    defineCall(group, 'put <id>', 'create a job or, until it is due, replace it', [
      'jobs put hello --handler hello --follow',
      'jobs put remind-42 --run-at 2027-03-01T09:00:00-05:00 --handler remind',
    ]),
  )
    .alias('create')
    .option('--delay <duration>', 'how long from now to run (default: at once)')
    .option('--run-at <instant>', 'when to run, with Z or an offset')
    .option(
      '--expires-after <duration>',
      'if no worker has taken it this long after it was due, it is MISSED',
    )
    .option('-f, --follow', FOLLOW_HELP)
    .action(put);

  defineCall(group, 'get <id>', 'show a job, with its attempts and result', ['jobs get remind-42 --follow'])
    .aliases(['view', 'describe'])
    .option('-f, --follow', FOLLOW_HELP)
    .action(async (id: string, options: RunOptions) => {
      const client = connect(options);
      await showRun(client, await client.jobs.get(id), options);
    });

  defineCall(group, 'cancel <id>', 'cancel a job', ['jobs cancel remind-42']).action(
    async (id: string, options: ApiOptions) =>
      show(options, await connect(options).jobs.cancel(id), cancellation),
  );
}
