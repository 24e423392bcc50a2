import { type Command, Option } from 'commander';
import { MAX_PAGE_SIZE } from '../../domain/api/page';
import type { ApiOptions } from '../connect';
import { type Line, print, printable, printJson, remark } from '../terminal/output';
import { withProgress } from '../terminal/progress';
import { defineCall } from './define';
import { wholeNumber } from './values';

const DEFAULT_LIMIT = 50;

export interface ListOptions extends ApiOptions {
  limit: number;
  all?: boolean;
}

/** `list`, which is also what `group` does when no command is named. */
export function defineList(group: Command, description: string, examples: string[]): Command {
  const refuseArguments = ({ args: [word] }: Command): void => {
    const names = group.commands.map((command) => command.name()).join(', ');
    if (word !== undefined)
      group.error(`error: unknown command ${printable(JSON.stringify(word))}: use ${names}`);
  };
  return defineCall(group, 'list', `${description} (the default)`, examples, { isDefault: true })
    .allowExcessArguments()
    .hook('preAction', refuseArguments)
    .alias('ls')
    .option('-L, --limit <count>', 'the most to list', wholeNumber, DEFAULT_LIMIT)
    .addOption(new Option('--all', 'list every one').conflicts('limit'));
}

export interface Listing<Item> {
  items(page: { limit: number }): AsyncIterable<Item>;
  view(items: Item[]): Line[] | Promise<Line[]>;
  /** Said in place of an empty table. */
  none: string;
}

export async function collect<Item>(items: AsyncIterable<Item>, max = Infinity): Promise<Item[]> {
  return withProgress('Reading', async (progress) => {
    const found: Item[] = [];
    for await (const item of items) {
      progress(found.push(item));
      if (found.length >= max) break;
    }
    return found;
  });
}

export async function showList<Item>(options: ListOptions, listing: Listing<Item>): Promise<void> {
  const limit = options.all ? Infinity : options.limit;
  // One more than is shown tells whether the list was cut.
  const found = await collect(listing.items({ limit: Math.min(limit + 1, MAX_PAGE_SIZE) }), limit + 1);
  const items = found.slice(0, limit);
  if (options.json) printJson(items);
  else if (items.length === 0) remark([listing.none]);
  else print(await listing.view(items));
  if (found.length > limit) remark([`Only the first ${limit} are listed: add --all, or raise --limit.`]);
}
