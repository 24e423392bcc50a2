import type { Schedule } from '../../sdk/client';
import { type ApiOptions, connect } from '../connect';
import { CommandError, EXIT } from '../exit';
import { readInputFile } from '../input-file';
import { counted, print, printJson, remark, styled } from '../terminal/output';
import { carryOut, type Outcome } from './carry-out';
import { diffLines, reportOf } from './diff';
import { leftOver, setOf, type Step, stepFor } from './plan';
import { readScheduleFile, type ScheduleFile } from './read-file';
import { awaitListed, readStored } from './stored';

const MAX_NAMED = 10;
/** Long work is worth more patience than a plain command: one lost call in thousands should not stop it. */
const RETRIES = 4;

export interface ApplyOptions extends ApiOptions {
  file: string;
  set?: string;
  dryRun?: boolean;
  prune?: boolean;
  adopt?: boolean;
  exitCode?: boolean;
}

function named(schedules: { id: string }[]): string {
  const ids = schedules.slice(0, MAX_NAMED).map(({ id }) => id);
  return ids.join(', ') + (schedules.length > MAX_NAMED ? ` and ${schedules.length - MAX_NAMED} more` : '');
}

function checkOwnership({ set, entries }: ScheduleFile, stored: Map<string, Schedule>): void {
  const foreign = entries.flatMap(({ id }) => {
    const owner = stored.has(id) ? setOf(stored.get(id)!) : undefined;
    return set !== undefined && owner !== undefined && owner !== set ? { id: `${id} (set ${owner})` } : [];
  });
  if (foreign.length === 0) return;
  throw new CommandError(
    EXIT.conflict,
    `Another set has ${named(foreign)}. Nothing was changed.`,
    `Use other ids, or add --adopt to move them to set ${set}.`,
  );
}

function tally(steps: Step[]): { created: number; updated: number; deleted: number } {
  const count = (wanted: Step['action']): number => steps.filter(({ action }) => action === wanted).length;
  return { created: count('create'), updated: count('update'), deleted: count('delete') };
}

function failureOf({ done, failures }: Outcome, steps: Step[]): CommandError | undefined {
  const [first] = failures.values();
  if (!first) return undefined;
  return new CommandError(
    first.exitCode,
    `${steps.length - done.size} of ${counted(steps.length, 'change')} could not be made:`,
    ...[...failures].slice(0, MAX_NAMED).map(([{ id }, { lines }]) => `  ${id}: ${lines[0]}`),
    ...first.lines.slice(1),
    'It is safe to run this again. With --dry-run it shows what is left.',
  );
}

export async function apply(options: ApplyOptions): Promise<void> {
  const { dryRun = false, prune, json } = options;
  const file = readScheduleFile(await readInputFile(options.file), options.set);
  const { set, entries } = file;
  remark(file.warnings.map((warning) => styled('yellow', warning)));
  if (prune && set === undefined) {
    throw new CommandError(
      EXIT.invalid,
      '--prune deletes only schedules of the same set, and this file names none.',
      'Add a line such as "set: billing" at its top, or give --set.',
    );
  }

  const client = connect(options, 'apiKey', RETRIES);
  const stored = await readStored(client, file);
  if (!options.adopt) checkOwnership(file, stored);
  const saves = entries.flatMap((entry) => stepFor(entry, stored.get(entry.id)) ?? []);
  const gone = set === undefined ? [] : leftOver(entries, stored.values(), set);
  const deletes = gone.map((current): Step => ({ action: 'delete', id: current.id, current }));
  const steps = prune ? [...saves, ...deletes.toSorted((a, b) => (a.id < b.id ? -1 : 1))] : saves;
  const unchanged = entries.length - saves.length;

  const now = Date.now();
  if (!json && steps.length > 0) print([...steps.flatMap((step) => diffLines(step, now)), '']);
  const outcome: Outcome = dryRun ? { done: new Map(), failures: new Map() } : await carryOut(client, steps);
  const { created, updated, deleted } = tally(dryRun ? steps : [...outcome.done.keys()]);
  if (json) {
    const changes = steps.map((step) => {
      return {
        ...reportOf(step, now),
        applied: outcome.done.has(step),
        error: outcome.failures.get(step)?.lines[0],
      };
    });
    printJson({ dryRun, set, created, updated, deleted, unchanged, changes });
  } else if (dryRun) {
    print([
      `Dry run: ${created} to create, ${updated} to update, ${deleted} to delete, ${unchanged} unchanged.`,
    ]);
  } else {
    print([`${created} created, ${updated} updated, ${deleted} deleted, ${unchanged} unchanged.`]);
  }

  const keptPaused = entries.filter(
    ({ id, body }) => body.paused === undefined && stored.get(id)?.status === 'PAUSED',
  );
  if (keptPaused.length > 0) remark([`Left paused: ${named(keptPaused)}. See "neverlost schedules resume".`]);
  if (!prune && gone.length > 0)
    remark([`In set ${set} but not in the file: ${named(gone)}. --prune deletes them.`]);
  const failure = failureOf(outcome, steps);
  if (failure) throw failure;
  const saved = [...outcome.done.values()].filter((schedule) => schedule !== undefined);
  if (!(await awaitListed(client, file, saved))) {
    remark(['All is saved, but lists do not show it yet. Wait a moment before the next apply or export.']);
  }
  if (options.exitCode && steps.length > 0) process.exitCode = EXIT.finding;
}
