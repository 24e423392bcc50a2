import type { Command } from 'commander';
import { apply, type ApplyOptions } from '../apply/apply';
import { fileJsonSchema, setSchema } from '../apply/file-schema';
import { EXIT } from '../exit';
import { printJson } from '../terminal/output';
import { checked } from './arguments';
import { defineCall } from './define';

const FILE_HELP = `
The file is YAML or JSON. A schedule has an id, and the fields of PUT /v1/schedules/{id}:
  set: billing
  schedules:
    - id: settlement-report
      cron: "0 2 * * *"
      timezone: America/New_York
      handler: settle`;

export function register(program: Command): void {
  defineCall(program, 'apply', 'make the schedules match a file, and show the difference', [
    'apply -f schedules.yaml --dry-run',
    'apply -f schedules.yaml --prune',
    'import crontab my.crontab --timezone UTC | neverlost apply -f -',
    'apply --schema > schedules.schema.json',
  ])
    .option('-f, --file <file>', 'YAML or JSON, or - for standard input', (file, earlier?: string) =>
      earlier === undefined ? file : program.error('error: give one file, and run apply once for each'),
    )
    .option('--dry-run', 'show the difference, and change nothing')
    .option('--prune', "delete the schedules of the file's set that it no longer has")
    .option('--set <name>', 'the set, if the file names none')
    .option('--adopt', 'take over schedules that another set has')
    .option('--exit-code', `exit ${EXIT.finding} if there is a difference`)
    .option('--schema', "print the file's JSON Schema, for editors")
    .addHelpText('after', FILE_HELP)
    .action(async (options: Partial<ApplyOptions> & { schema?: boolean }, command: Command) => {
      if (options.schema) return printJson(fileJsonSchema());
      const file =
        options.file ?? command.error('error: name a file with -f FILE, or -f - for standard input');
      await apply({ ...options, file, set: checked(setSchema.optional(), options.set, '--set') });
    });
}
