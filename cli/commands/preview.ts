import type { Command } from 'commander';
import { preview, previewSchema } from '../../domain/calendar/preview';
import { CommandError, EXIT } from '../exit';
import { show } from '../terminal/output';
import { table } from '../terminal/table';
import { localTime } from '../terminal/time';
import { checked, withTimingOptions } from './arguments';
import { define } from './define';
import { wholeNumber } from './values';

function showFires(words: string[], { json, ...timing }: { json?: boolean; cron?: string }): void {
  if (words.length > (timing.cron === undefined ? 1 : 0)) {
    throw new CommandError(
      EXIT.invalid,
      'Give one expression, in quotes so that the shell leaves * alone: "0 2 * * *"',
    );
  }
  const request = checked(previewSchema, { cron: words[0], ...timing });
  show({ json }, preview(request, Date.now()), ({ description, fires }) => [
    description,
    '',
    ...(fires.length > 0
      ? table(fires, { LOCAL: (fire) => localTime(fire, request.timezone), UTC: (fire) => fire })
      : ['It has no fire left.']),
  ]);
}

export function register(program: Command): void {
  withTimingOptions(
    define(
      program,
      'preview [cron...]',
      'list the fires of a cron expression or an interval; needs no server',
      [
        'preview "30 2 * * *" --timezone America/New_York --after 2027-03-12T00:00:00Z',
        'preview --every 90m --count 3 --json',
      ],
    ),
  )
    .usage('[options] [cron]')
    .option('--after <instant>', 'list the fires after this (default: now)')
    .option('-n, --count <count>', 'how many (default: 10)', wholeNumber)
    .option('--json', 'print JSON, for scripts')
    .action(showFires);
}
