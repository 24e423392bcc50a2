import { isAlias, isMap, isNode, isScalar, isSeq, type Document, type LineCounter } from 'yaml';
import type { z } from 'zod';
import { accepted, NotImportable } from './report';

/** YAML forbids tabs as indents. Where a file has no other kind, their meaning is plain; a mix stays an error. */
export function withSpaceIndents(text: string): string {
  return /^ +[^\s#]/m.test(text) ? text : text.replace(/^\t+/gm, (tabs) => '  '.repeat(tabs.length));
}

/** What pasting from a page or a chat has left on the line at `offset`, which the parser's own message would not name. */
export function pastedDebris(text: string, offset: number): string | undefined {
  const startAt = text.lastIndexOf('\n', offset - 1) + 1;
  const [line = ''] = text.slice(startAt, startAt + 1000).split('\n');
  if (line.startsWith('```')) return 'this line is a Markdown fence: remove it';
  return line.includes('\u00a0') ? 'this line has a no-break space: type a plain one' : undefined;
}

function isEmpty(value: unknown): boolean {
  return (
    value === undefined || value === null || (typeof value === 'object' && Object.keys(value).length === 0)
  );
}

/**
 * A value in a YAML document that knows its line, and which of its keys nobody has asked for.
 * Keys are found in any letter case.
 */
export class Manifest {
  readonly #children = new Map<string, Manifest>();

  private constructor(
    readonly name: string,
    readonly line: number,
    private readonly value: unknown,
    private readonly node: unknown,
    private readonly source: { document: Document; lines: LineCounter },
  ) {}

  static of(document: Document, lines: LineCounter): Manifest {
    const { line } = lines.linePos(document.contents?.range?.[0] ?? 0);
    try {
      const value: unknown = JSON.parse(JSON.stringify(document.toJS()));
      return new Manifest('document', line, value, document.contents, { document, lines });
    } catch (error) {
      // Aliases are resolved only now: one may be unknown, hold itself, or expand without bound.
      throw new NotImportable(`not valid YAML: ${(error as Error).message.split('\n')[0]}`, line);
    }
  }

  get isGiven(): boolean {
    return !isEmpty(this.value);
  }

  /** Gives up on the entry if the schema refuses the value. An empty value is read as absent. */
  read<T>(schema: z.ZodType<T>): T {
    return accepted(schema, this.value ?? undefined, this.name, this.line);
  }

  get(key: string): Manifest {
    const keys = this.#keys();
    const written = keys.includes(key)
      ? key
      : keys.find((other) => other.toLowerCase() === key.toLowerCase());
    const child = this.#children.get(written ?? key) ?? this.#child(written ?? key);
    this.#children.set(child.name, child);
    return child;
  }

  items(): Manifest[] {
    return this.#keys().map((key) => this.get(key));
  }

  /** The keys that hold something and were never asked for, here and in whatever `get` has opened. */
  unread(): Manifest[] {
    if (this.#children.size === 0) return [];
    return this.#keys()
      .flatMap((key) => this.#children.get(key)?.unread() ?? this.#child(key))
      .filter((child) => child.isGiven);
  }

  #keys(): string[] {
    return typeof this.value === 'object' ? Object.keys(this.value ?? {}) : [];
  }

  #child(key: string): Manifest {
    const { document, lines } = this.source;
    const node = isAlias(this.node) ? this.node.resolve(document) : this.node;
    const pair = isMap(node)
      ? node.items.find((item) => isScalar(item.key) && item.key.value === key)
      : undefined;
    const child = isSeq(node) ? node.items[Number(key)] : pair?.value;
    const marker = pair?.key ?? child;
    const line = isNode(marker) && marker.range ? lines.linePos(marker.range[0]).line : this.line;
    const value = Object.hasOwn(this.value ?? {}, key)
      ? (this.value as Record<string, unknown>)[key]
      : undefined;
    return new Manifest(key, line, value, child, this.source);
  }
}
