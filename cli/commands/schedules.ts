import type { Command } from 'commander';
import { scheduleBodySchema } from '../../domain/schedule-definition';
import type { Overlap, Schedule, ScheduleQuery } from '../../sdk/client';
import { type ApiOptions, connect } from '../connect';
import { CommandError, EXIT } from '../exit';
import { unlessMissing } from '../failure';
import { FOLLOW_HELP, type RunOptions, showRun } from '../follow';
import { show } from '../terminal/output';
import { table } from '../terminal/table';
import { localTime } from '../terminal/time';
import { scheduleColumns, scheduleDetails } from '../views/schedule';
import {
  checked,
  requestOf,
  type TemplateOptions,
  withTemplateOptions,
  withTimingOptions,
} from './arguments';
import { define, defineCall } from './define';
import { assignment, jsonValue, repeated } from './values';
import { defineList, type ListOptions, showList } from './listing';

type CreateOptions = ApiOptions & TemplateOptions & { label?: Record<string, string>; misfire?: string };

async function create(id: string, { url, json, label, misfire, ...fields }: CreateOptions): Promise<void> {
  const body = checked(scheduleBodySchema, {
    ...requestOf(fields),
    labels: label,
    misfire: { policy: misfire },
  });
  const { schedules } = connect({ url });
  if (await unlessMissing(schedules.get(id))) {
    throw new CommandError(
      EXIT.conflict,
      `Schedule ${id} exists already.`,
      `To change it: neverlost export ${id} > ${id}.yaml, edit that file, then neverlost apply -f ${id}.yaml`,
    );
  }
  show({ json }, await schedules.put(id, body), scheduleDetails);
}

function resumed({ id, nextFireAt, timezone }: Schedule): string[] {
  return [`Resumed ${id}.${nextFireAt ? ` It fires next on ${localTime(nextFireAt, timezone)}.` : ''}`];
}

export function register(program: Command): void {
  const group = define(program, 'schedules', 'list, create, pause, run and delete schedules', [
    'schedules',
    'schedules get settlement-report',
    'schedules pause settlement-report --note "bank holiday"',
    'schedules run settlement-report --follow',
  ]).alias('schedule');

  defineList(group, 'list schedules', [
    'schedules list --status paused',
    'schedules list -l team=billing --all --json',
  ])
    .option('--status <status>', 'ACTIVE, PAUSED or ENDED (repeatable)', repeated)
    .option('-l, --label <name=value>', 'only those with this label (repeatable)', repeated)
    .option('-S, --search <text>', 'the start of an id, or words of the id, handler or description')
    .action(({ status, label, search, ...options }: ListOptions & ScheduleQuery) =>
      showList(options, {
        items: (page) => connect(options).schedules.list({ status, label, search, ...page }),
        view: (items) =>
          table(
            items.toSorted((a, b) => (a.id < b.id ? -1 : 1)),
            scheduleColumns,
          ),
        none: 'No schedules found. Make one with "neverlost schedules create" or "neverlost apply".',
      }),
    );

  defineCall(group, 'get <id>', 'show a schedule, with its next fires and recent runs', [
    'schedules get nightly',
  ])
    .aliases(['view', 'describe'])
    .action(async (id: string, options: ApiOptions) =>
      show(options, await connect(options).schedules.get(id), scheduleDetails),
    );

  const creation = defineCall(group, 'create <id>', 'create a schedule; to change one, use apply', [
    'schedules create nightly --cron "0 2 * * *" --timezone America/New_York --handler settle',
    `schedules create sync --every 5m --handler sync --payload '{"full": false}'`,
  ]);
  withTemplateOptions(withTimingOptions(creation))
    .option('--overlap <policy>', 'FORBID, ALLOW, QUEUE or REPLACE')
    .option('--misfire <policy>', 'RUN_ONCE, RUN_ALL or SKIP')
    .option('-l, --label <name=value>', 'a label (repeatable)', assignment)
    .option('--description <text>', 'what it is for')
    .option('--paused', 'create it paused')
    .action(create);

  defineCall(group, 'pause <id>', 'stop a schedule from firing', [
    'schedules pause nightly --note "migrating"',
  ])
    .option('--note <text>', 'why, for whoever finds it paused')
    .action(async (id: string, options: ApiOptions & { note?: string }) => {
      const schedule = await connect(options).schedules.pause(id, { note: options.note });
      show(options, schedule, () => [`Paused ${id}.`]);
    });

  defineCall(group, 'resume <id>', 'let a paused schedule fire again', [
    'schedules resume nightly --catch-up',
  ])
    .option('--catch-up', 'hand the fires of the pause to the misfire policy (the default with RUN_ALL)')
    .option('--no-catch-up', 'leave the fires of the pause out')
    .action(async (id: string, options: ApiOptions & { catchUp?: boolean }) =>
      show(options, await connect(options).schedules.resume(id, { catchUp: options.catchUp }), resumed),
    );

  defineCall(group, 'run <id>', 'run a schedule now; its next fire stays as it is', [
    'schedules run nightly --follow',
  ])
    .alias('trigger')
    .option('--payload <json>', "in place of the schedule's, for this run", jsonValue)
    .option('--overlap <policy>', "in place of the schedule's, for this run")
    .option('--idempotency-key <key>', 'commands with the same key make one run')
    .option('-f, --follow', FOLLOW_HELP)
    .action(async (id: string, options: RunNowOptions) => {
      const { payload, overlap, idempotencyKey } = options;
      const client = connect(options);
      const run = await client.schedules.runNow(id, { payload: payload?.value, overlap }, { idempotencyKey });
      await showRun(client, run, options);
    });

  defineCall(group, 'delete <id>', 'delete a schedule; its history stays', ['schedules delete nightly'])
    .alias('rm')
    .action(async (id: string, options: ApiOptions) => {
      await connect(options).schedules.delete(id);
      show(options, { id, deleted: true }, () => [`Deleted ${id}. Its runs stay in the history.`]);
    });
}

interface RunNowOptions extends RunOptions {
  payload?: { value: unknown };
  overlap?: Overlap;
  idempotencyKey?: string;
}
