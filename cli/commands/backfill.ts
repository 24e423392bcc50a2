import type { Command } from 'commander';
import type { Backfill, BackfillRequest, NeverlostClient } from '../../sdk/client';
import { type ApiOptions, connect } from '../connect';
import { EXIT } from '../exit';
import { poll, type RunOptions } from '../follow';
import { counted, type Line, remark, show } from '../terminal/output';
import { withProgress } from '../terminal/progress';
import { table } from '../terminal/table';
import { localTime } from '../terminal/time';
import { stateSpan } from '../views/state';
import { Zones } from '../views/zones';
import { PAST_HELP, type Range, rangeOf } from './arguments';
import { define, defineCall } from './define';
import { collect } from './listing';

const FOLLOW_HELP = `wait for it to end, and exit ${EXIT.finding} unless every run succeeded`;

async function backfillTable(client: NeverlostClient, backfills: Backfill[]): Promise<Line[]> {
  const zones = await new Zones(client).load(backfills);
  return table(backfills, {
    ID: ({ id }) => id,
    STATUS: ({ status }) => stateSpan(status),
    FROM: (backfill) => localTime(backfill.from, zones.of(backfill)),
    TO: (backfill) => localTime(backfill.to, zones.of(backfill)),
    SUCCEEDED: ({ succeeded, count }) => `${succeeded}/${count}`,
    FAILED: ({ failed }) => String(failed),
  });
}

async function showBackfill(client: NeverlostClient, first: Backfill, options: RunOptions): Promise<void> {
  const { scheduleId, id, count } = first;
  let backfill = first;
  if (options.follow) {
    remark([`Following backfill ${id}, of ${counted(count, 'fire')}. After Ctrl-C it goes on.`]);
    await withProgress('Backfilling', (progress) =>
      poll(async () => {
        backfill = await client.backfills.get(scheduleId, id);
        progress(count - backfill.remaining, count);
        return backfill.status !== 'RUNNING';
      }),
    );
    if (backfill.succeeded < count) process.exitCode = EXIT.finding;
  }
  const lines = await backfillTable(client, [backfill]);
  show(options, backfill, () => lines);
  if (options.json) return;
  if (backfill.status === 'RUNNING')
    remark([`To wait for it: neverlost backfill get ${scheduleId} ${id} --follow`]);
  if (backfill.failed > 0) remark([`To see why: neverlost runs --schedule ${scheduleId} --trigger backfill`]);
}

export function register(program: Command): void {
  const group = define(program, 'backfill', "run a schedule's past fires, in order", [
    'backfill nightly --from 7d --follow',
    'backfill nightly --from 2026-12-01T00:00:00Z --to 2027-01-01T00:00:00Z',
    'backfill list nightly',
  ]).alias('backfills');

  const examples = ['backfill start nightly --from 7d --to 2d --follow'];
  defineCall(group, 'start <schedule>', 'run each fire of a past range (the default)', examples, {
    isDefault: true,
  })
    .requiredOption('--from <time>', PAST_HELP)
    .option('--to <time>', 'the end, excluded', 'now')
    .option('--idempotency-key <key>', 'commands with the same key and instants make one backfill')
    .option('-f, --follow', FOLLOW_HELP)
    .action(async (scheduleId: string, options: RunOptions & Range & { idempotencyKey?: string }) => {
      const client = connect(options);
      const range = rangeOf(options) as BackfillRequest;
      const backfill = await client.backfills.create(scheduleId, range, {
        idempotencyKey: options.idempotencyKey,
      });
      await showBackfill(client, backfill, options);
    });

  defineCall(group, 'list <schedule>', "list a schedule's backfills", ['backfill list nightly'])
    .alias('ls')
    .action(async (scheduleId: string, options: ApiOptions) => {
      const client = connect(options);
      const backfills = await collect(client.backfills.list(scheduleId));
      const lines = await backfillTable(client, backfills);
      show(options, backfills, () => lines);
    });

  defineCall(group, 'get <schedule> <id>', 'show how far a backfill is', [
    'backfill get nightly 9c1f04e2 --follow',
  ])
    .option('-f, --follow', FOLLOW_HELP)
    .action(async (scheduleId: string, id: string, options: RunOptions) => {
      const client = connect(options);
      await showBackfill(client, await client.backfills.get(scheduleId, id), options);
    });

  defineCall(group, 'cancel <schedule> <id>', 'stop a backfill', ['backfill cancel nightly 9c1f04e2']).action(
    async (scheduleId: string, id: string, options: ApiOptions) => {
      const client = connect(options);
      await showBackfill(client, await client.backfills.cancel(scheduleId, id), options);
    },
  );
}
