import {
  type Document,
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  LineCounter,
  parseAllDocuments,
  visit,
} from 'yaml';
import { pastedDebris, withSpaceIndents } from '../import/manifest';
import type { Shape } from './file-schema';

/** Far more than anchors for shared settings give. It stops aliases that multiply. */
const MAX_VALUES_PER_CHARACTER = 10;
const MAX_DEPTH = 100;
const OLD_BOOLEANS = /^(?:(yes|on|true)|no|off|false)$/i;

export type Path = PropertyKey[];

export interface Finding {
  line: number;
  message: string;
}

class TooLarge extends Error {}

/**
 * YAML or JSON, read by the shape that is expected of it: where text is expected `1.10` stays `1.10`,
 * and a key is found in any letter case. It knows the line of every value.
 */
export class YamlSource {
  readonly errors: Finding[] = [];
  readonly warnings: Finding[] = [];
  readonly value: unknown;
  readonly #lines = new LineCounter();
  readonly #keyOffsets = new WeakMap<object, Map<PropertyKey, number>>();
  readonly #aliased = new Map<unknown, unknown>();
  #valuesLeft: number;

  constructor(written: string, shapeOf: (isList: boolean) => Shape | undefined) {
    const text = withSpaceIndents(written.replace(/\r\n?/g, '\n'));
    this.#valuesLeft = (text.length + 1000) * MAX_VALUES_PER_CHARACTER;
    const options = { schema: 'core', resolveKnownTags: false, prettyErrors: false, uniqueKeys: false };
    const all = parseAllDocuments(text, { ...options, lineCounter: this.#lines });
    for (const document of all) this.#checkSyntax(document, text);
    const [first, second] = all.filter(({ contents }) => !isScalar(contents) || contents.value !== null);
    if (second) this.#fail(second.range[0], 'a second document starts here: put all schedules in one list');
    if (!first || this.errors.length > 0) return;
    try {
      this.value = this.#read(first.contents, shapeOf(isSeq(first.contents)) ?? {}, 0);
    } catch (error) {
      if (!(error instanceof TooLarge)) throw error;
      this.#fail(0, `nests deeper than ${MAX_DEPTH} levels, or its aliases multiply: write the values out`);
    }
  }

  /** The line of the value at `path`, or of the nearest one above it. */
  lineOf(path: Path): number {
    let value = this.value;
    let offset = 0;
    for (const key of path) {
      if (typeof value !== 'object' || value === null) break;
      offset = this.#keyOffsets.get(value)?.get(key) ?? offset;
      value = Reflect.get(value, key);
    }
    return this.#lineAt(offset);
  }

  #lineAt(offset: number): number {
    return Math.max(1, this.#lines.linePos(offset).line);
  }

  #fail(offset: number, message: string): void {
    const line = this.#lineAt(offset);
    if (!this.errors.some((error) => error.line === line)) this.errors.push({ line, message });
  }

  #checkSyntax(document: Document, text: string): void {
    const needsQuotes = (offset: number): void => {
      const [value = ''] = text.slice(offset, offset + 200).split(/\n| #/);
      const hint = `write ${JSON.stringify(value.trim())}, in quotes`;
      this.#fail(offset, `YAML gives a leading ${value[0]} a meaning of its own: ${hint}`);
    };
    const anchors = new Map<string, unknown>();
    if (!document.errors.some(({ code }) => code === 'RESOURCE_EXHAUSTION')) {
      visit(document, {
        Node: (_key, node) => {
          if (isAlias(node) && anchors.has(node.source)) this.#aliased.set(node, anchors.get(node.source));
          else if (isAlias(node)) needsQuotes(offsetOf(node));
          else if (node.anchor) anchors.set(node.anchor, node);
        },
      });
    }
    const comment = document.errors.length > 0 && /^ *\/[/*]/m.exec(text);
    if (comment) this.#fail(comment.index, 'a comment must start with #: change or remove this one');
    for (const { code, pos, message } of [...document.errors, ...document.warnings]) {
      const debris = pastedDebris(text, pos[0]);
      if (code === 'BAD_SCALAR_START' && !debris) needsQuotes(pos[0]);
      else this.#fail(pos[0], `not valid YAML or JSON: ${debris ?? message}`);
    }
  }

  #read(written: unknown, shape: Shape, depth: number): unknown {
    if (depth > MAX_DEPTH || this.#valuesLeft-- < 0) throw new TooLarge();
    const node = this.#aliased.get(written) ?? written;
    if (isMap(node)) return this.#readMap(node.items, shape, depth + 1);
    if (isSeq(node)) {
      const list = node.items.map((item) => this.#read(item, shape.items ?? {}, depth + 1));
      this.#keyOffsets.set(list, new Map(node.items.map((item, index) => [index, offsetOf(item)])));
      return list;
    }
    if (!isScalar(node)) return null;
    const { value, source = '' } = node;
    const boolean = OLD_BOOLEANS.exec(source);
    if (value === null) return null;
    if (shape.type === 'string') return source;
    if (shape.type === 'boolean') return boolean ? boolean[1] !== undefined : value;
    if (/^(integer|number)$/.test(shape.type ?? '') && /^\d+(\.\d+)?$/.test(source)) return Number(source);
    if (shape.type !== undefined || node.type !== 'PLAIN') return value;

    if (typeof value === 'number' && !isFaithful(value, source)) {
      this.#fail(
        offsetOf(node),
        `${source} would reach the handler as ${JSON.stringify(value)}: write "${source}", in quotes`,
      );
    } else if (typeof value === 'string' && boolean) {
      const message = `${source} is read as text: write ${boolean[1] !== undefined} for a boolean, or "${source}" in quotes`;
      this.warnings.push({ line: this.#lineAt(offsetOf(node)), message });
    }
    return value;
  }

  #readMap(pairs: { key: unknown; value: unknown }[], shape: Shape, depth: number): object {
    const entries = new Map<string, unknown>();
    const offsets = new Map<PropertyKey, number>();
    const merged: object[] = [];
    for (const pair of pairs) {
      const offset = offsetOf(pair.key);
      if (!isScalar(pair.key)) {
        this.#fail(offset, 'a key must be plain text: put a value that starts with { or [ in quotes');
        continue;
      }
      const { source: written = '', type } = pair.key;
      if (written === '<<' && type === 'PLAIN') {
        const sources = isSeq(pair.value) ? pair.value.items : [pair.value];
        const values = sources.map((source) => this.#read(source, shape, depth));
        if (values.every(isRecord)) merged.push(...values);
        else this.#fail(offset, '<< merges mappings only, as in <<: *defaults');
        continue;
      }
      if (depth === 1 && written.startsWith('x-')) continue;
      const [key, inner] = fieldOf(shape, written);
      if (offsets.has(key)) this.#fail(offset, `${key} is given twice: keep one`);
      offsets.set(key, offset);
      const value = this.#read(pair.value, inner, depth);
      // `description:` with nothing after it says nothing. In a payload, null is a value.
      entries.set(key, value === null && inner.type !== undefined ? undefined : value);
    }
    for (const source of merged) {
      for (const [key, value] of Object.entries(source).filter(([name]) => !entries.has(name))) {
        entries.set(key, value);
        offsets.set(key, this.#keyOffsets.get(source)?.get(key) ?? 0);
      }
    }
    const record = Object.fromEntries([...entries].filter(([, value]) => value !== undefined));
    this.#keyOffsets.set(record, offsets);
    return record;
  }
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

function offsetOf(node: unknown): number {
  return (isNode(node) && node.range?.[0]) || 0;
}

function fieldOf({ properties = {}, additionalProperties }: Shape, written: string): [string, Shape] {
  const lower = written.toLowerCase();
  const known = Object.entries(properties).find(([name]) => name.toLowerCase() === lower);
  return known ?? [written, typeof additionalProperties === 'object' ? additionalProperties : {}];
}

/** False for `01234`, `.inf` and a whole number with more digits than JSON's readers keep. */
function isFaithful(value: number, source: string): boolean {
  return Number.isFinite(value) && (!/^-?\d+$/.test(source) || String(value) === source);
}
