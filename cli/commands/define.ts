import type { Command, CommandOptions } from 'commander';

/** Adds a command whose help ends in examples, each written without the leading `neverlost`. */
export function define(
  parent: Command,
  usage: string,
  description: string,
  examples: string[],
  options?: CommandOptions,
): Command {
  const command = parent.command(usage, options).description(description);
  const names: string[] = [];
  for (let each: Command | null = command; each; each = each.parent) names.unshift(each.name());
  return command
    .addHelpText('after', `\nExamples:\n${examples.map((example) => `  neverlost ${example}`).join('\n')}`)
    .showHelpAfterError(`See "${names.slice(0, 2).join(' ')} --help".`);
}

/** A command that calls the API. Its options are `ApiOptions`. */
export function defineCall(...definition: Parameters<typeof define>): Command {
  return define(...definition)
    .option('--json', 'print JSON, for scripts')
    .option('--url <url>', 'the API (default: NEVERLOST_URL, else the local platform)');
}
