import type { Command } from 'commander';
import { setSchema } from '../apply/file-schema';
import { forEach, listSchedules } from '../apply/stored';
import { exportedFile, printFile } from '../apply/write-file';
import { type ApiOptions, connect } from '../connect';
import { remark } from '../terminal/output';
import { checked } from './arguments';
import { defineCall } from './define';
import { repeated } from './values';

export function register(program: Command): void {
  defineCall(program, 'export [ids...]', 'print schedules as a file for apply', [
    'export > schedules.yaml',
    'export --set billing',
    'export nightly hourly --json',
  ])
    .option('--set <name>', 'only the schedules of this set')
    .option('-l, --label <name=value>', 'only those with this label (repeatable)', repeated)
    .action(
      async (ids: string[], options: ApiOptions & { set?: string; label?: string[] }, command: Command) => {
        const set = checked(setSchema.optional(), options.set, '--set');
        if (ids.length > 0 && (set || options.label)) command.error('error: give ids or filters, not both');
        const client = connect(options);
        const schedules = await (ids.length > 0
          ? forEach('Reading', [...new Set(ids)], (id) => client.schedules.get(id))
          : listSchedules(client, set, options.label));
        if (schedules.length === 0) remark(['No schedules found.']);
        // A part of a set must not name the set, or applying it with --prune would delete the rest.
        printFile(exportedFile(schedules, options.label ? undefined : set), options);
      },
    );
}
