import { type Command, type CommandOptions, InvalidArgumentError } from 'commander';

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

export function wholeNumber(text: string): number {
  if (!/^\s*[1-9]\d{0,9}\s*$/.test(text))
    throw new InvalidArgumentError('It must be a whole number, 1 or more.');
  return Number(text);
}

export function repeated(text: string, earlier: string[] = []): string[] {
  return [...earlier, text];
}

/** A repeatable `name=value`. */
export function assignment(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [, name, value = ''] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
  if (!name) throw new InvalidArgumentError('Write it as name=value.');
  return { ...earlier, [name.trim()]: value };
}

export function jsonValue(text: string): { value: unknown } {
  try {
    // Commander would take a bare null for no value.
    return { value: JSON.parse(text) };
  } catch {
    throw new InvalidArgumentError(`It must be JSON, quoted for the shell, such as '{"cartId": 8812}'.`);
  }
}
