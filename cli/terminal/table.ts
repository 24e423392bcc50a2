import stringWidth from 'string-width';
import { type Line, type Span, styled, textOf } from './output';

const GAP = 2;
const NONE = '-';

/** Each heading, with how to fill its cell. */
export type Columns<Item> = Record<string, (item: Item) => Span | undefined>;

function aligned(rows: Span[][]): Line[] {
  const widthOf = (cell: Span): number => stringWidth(textOf(cell));
  const widths = (rows[0] ?? []).map((_, column) =>
    rows.reduce((widest, row) => Math.max(widest, widthOf(row[column]!)), 0),
  );
  return rows.map((row) =>
    row.flatMap((cell, column) =>
      column === row.length - 1 ? [cell] : [cell, ' '.repeat(widths[column]! - widthOf(cell) + GAP)],
    ),
  );
}

/** No cell is cut to fit the terminal: an id must be whole to be pasted. */
export function table<Item>(items: Item[], columns: Columns<Item>): Line[] {
  const headings = Object.keys(columns).map((heading) => styled('bold', heading));
  const rows = items.map((item) => Object.values(columns).map((cell) => cell(item) || NONE));
  return aligned([headings, ...rows]);
}

/** A name and a value on each line. A name with no value is left out. */
export function details(fields: Record<string, Span | Span[] | undefined>): Line[] {
  return aligned(
    Object.entries(fields).flatMap(([name, values]) =>
      [values || []].flat().map((value, index) => [styled('bold', index === 0 ? name : ''), value]),
    ),
  );
}

export function shortened(text: string, maxLength: number): string {
  const characters = [...text];
  return characters.length > maxLength ? `${characters.slice(0, maxLength - 1).join('')}…` : text;
}
