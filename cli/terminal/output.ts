import { styleText } from 'node:util';

export type Style = 'bold' | 'dim' | 'red' | 'green' | 'yellow' | 'cyan';
export type Span = string | { text: string; style: Style };
export type Line = Span | Span[];

/** What can move the cursor, break a line or reorder text: C0, DEL, C1, separators and bidi controls. */
export const UNPRINTABLE = /[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu;

function escaped(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
}

export function printable(text: string): string {
  return text.replace(UNPRINTABLE, (character) => (character === '\n' ? '\\n' : escaped(character)));
}

export function styled(style: Style, text: string): Span {
  return { text, style };
}

export function textOf(span: Span): string {
  return printable(typeof span === 'string' ? span : span.text);
}

/** Every line for people passes through here, so no stored text can reach the terminal as a command. */
function write(stream: NodeJS.WriteStream, lines: Line[]): void {
  const hasColor = stream.isTTY && stream.hasColors() && !process.env.NO_COLOR;
  const render = (span: Span): string =>
    hasColor && typeof span !== 'string'
      ? styleText(span.style, textOf(span), { validateStream: false })
      : textOf(span);
  stream.write(lines.map((line) => `${[line].flat().map(render).join('')}\n`).join(''));
}

/** The result of a command, on standard output. */
export function print(lines: Line[]): void {
  write(process.stdout, lines);
}

/** Anything else, on standard error. */
export function remark(lines: Line[]): void {
  write(process.stderr, lines);
}

/** Prints JSON or YAML whose unprintable characters are all in double quotes, where an escape means the same. */
export function printDocument(text: string): void {
  const lines = text.replace(/\n$/, '').split('\n');
  print(lines);
}

export function printJson(value: unknown): void {
  printDocument(JSON.stringify(value, undefined, 2));
}

/** Prints the value for a script, or its view for a person. */
export function show<T>({ json }: { json?: boolean }, value: T, view: (value: T) => Line[]): void {
  if (json) printJson(value);
  else print(view(value));
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

let isClosed = false;

/** A reader that leaves, as `head` does, silences the command but does not stop it: an apply must still finish. */
export function tolerateClosedPipes(): void {
  for (const stream of [process.stdout, process.stderr]) {
    stream.on('error', (error: NodeJS.ErrnoException) => {
      if (error.code !== 'EPIPE') throw error;
      if (stream === process.stdout) isClosed = true;
    });
  }
}

export function isOutputClosed(): boolean {
  return isClosed;
}
