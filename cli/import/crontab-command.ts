const MAX_SLUG_LENGTH = 60;
const MAX_SLUG_WORDS = 3;
/** Commands that only prepare for the one that does the work. */
const PRELUDE = /^(cd|test|\[\[?|source|\.|export|sleep|umask|set|command|if)$/;

/**
 * Cron ends a command at its first `%` and sends the rest to its standard input, with a line break for each
 * further `%`. Only before `%` does cron remove a backslash.
 */
export function splitAtPercent(text: string): { command: string; stdin?: string } {
  const unescaped = text.replace(/\\.|%/gs, (match) => ({ '%': '\n', '\\%': '%' })[match] ?? match);
  const [command = '', ...input] = unescaped.split('\n');
  const stdin = input.join('\n');
  return { command: command.trimEnd(), stdin: stdin ? stdin.replace(/\n?$/, '\n') : undefined };
}

/**
 * A few words that tell what a command runs: `cd /srv && ./manage.py clearsessions` gives
 * `manage.py-clearsessions`. Options, their values, assignments and URLs stay out, as they may be secrets.
 */
export function slugOf(command: string): string {
  const steps = command.split(/&&|\|\||;/).map((step) =>
    step
      .replace(/\s\d?[<>].*|[|<>].*|\s#.*/s, '')
      .split(/[\s(){}]+/)
      .filter((word) => word !== '' && !word.includes('=')),
  );
  const words = steps.find(([program]) => program !== undefined && !PRELUDE.test(program)) ?? steps[0] ?? [];
  const firstOption = [...words, '-'].findIndex((word) => word.startsWith('-'));
  const slug = words
    .filter((word, index) => (index < firstOption || word.startsWith('/')) && !/[:@]/.test(word))
    .slice(0, MAX_SLUG_WORDS)
    .map((word) => word.split('/').findLast(Boolean))
    .join('-')
    .normalize('NFD')
    .replace(/\p{Mark}/gu, '')
    .toLowerCase()
    .match(/[a-z\d]+(?:[._][a-z\d]+)*/g)
    ?.join('-');
  return slug?.slice(0, MAX_SLUG_LENGTH) ?? 'command';
}
