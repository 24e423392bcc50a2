import type { Command } from 'commander';
import { z } from 'zod';
import { timingFields } from '../../domain/calendar/timing';
import { templateFields } from '../../domain/run/template';
import { setSchema } from '../apply/file-schema';
import { printFile } from '../apply/write-file';
import { CommandError, EXIT } from '../exit';
import { importCrontab } from '../import/crontab';
import { importKubernetes } from '../import/kubernetes';
import { DEFAULT_HANDLER, type ImportResult } from '../import/report';
import { readInputFile } from '../input-file';
import { counted, remark, styled } from '../terminal/output';
import { checked } from './arguments';
import { define } from './define';

const optionsSchema = z.object({
  timezone: timingFields.timezone,
  handler: templateFields.handler,
  queue: templateFields.queue.unwrap().optional(),
  set: setSchema.optional(),
  system: z.boolean().optional(),
  json: z.boolean().optional(),
});
type ImportOptions = z.output<typeof optionsSchema>;

function withImporter(command: Command, read: (text: string, options: ImportOptions) => ImportResult): void {
  command
    .option('--handler <name>', 'the handler that gets each command', DEFAULT_HANDLER)
    .option('--queue <name>', 'the queue of its workers')
    .option('--set <name>', 'name the set in the file, for apply --prune')
    .option('--json', 'print JSON in place of YAML')
    .action(async (path: string, given: unknown) => {
      const options = checked(optionsSchema, given);
      const { name, text } = await readInputFile(path);
      const { schedules, notes } = read(text, options);
      remark(
        notes.map(({ line, message, skipped }) => [
          `${name}:${line}: `,
          skipped ? styled('red', 'not imported: ') : styled('yellow', 'note: '),
          message,
        ]),
      );
      const skipped = notes.filter((note) => note.skipped).length;
      // An empty list, piped to apply --prune, would delete the whole set.
      if (schedules.length === 0)
        throw new CommandError(EXIT.invalid, `${name} gave no schedule: see the lines above.`);
      printFile({ set: options.set, schedules }, options);
      const rest = skipped > 0 ? `, and left out ${skipped}: add those by hand` : '';
      remark([
        `Imported ${counted(schedules.length, 'schedule')}${rest}. Nothing is saved until "neverlost apply".`,
      ]);
      if (skipped > 0) process.exitCode = EXIT.finding;
    });
}

export function register(program: Command): void {
  const crontabExample = 'import crontab my.crontab --timezone Europe/Paris > schedules.yaml';
  const kubernetesExample = 'import kubernetes cronjobs.yaml > schedules.yaml';
  const group = define(program, 'import', 'turn a crontab or Kubernetes CronJobs into a file for apply', [
    crontabExample,
    kubernetesExample,
  ]);

  withImporter(
    define(group, 'crontab <file>', 'read a crontab, or - for standard input', [
      crontabExample,
      'import crontab /etc/crontab --system --timezone UTC',
    ])
      .requiredOption('-z, --timezone <zone>', 'the IANA zone of the machine that ran cron')
      .option('--system', 'a user column follows the times, as in /etc/crontab'),
    (text, options) => importCrontab(text, { ...options, timezone: options.timezone! }),
  );

  withImporter(
    define(group, 'kubernetes <file>', 'read CronJobs as YAML or JSON, or - for standard input', [
      kubernetesExample,
    ])
      .alias('k8s')
      .option('-z, --timezone <zone>', "the controller's zone, for CronJobs that name none (default: UTC)"),
    importKubernetes,
  );
}
