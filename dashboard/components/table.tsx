import type { ComponentChildren, VNode } from 'preact';
import { href, route } from '../route';

export const PAGE_SIZE = 25;

export interface Column<Row> {
  title: string;
  cell: (row: Row) => ComponentChildren;
  /** As narrow as its content, and never wrapped. */
  isTight?: boolean;
  /** Keeps its width beside a column of long text. */
  isName?: boolean;
  /** On a phone, where there are no column heads, the value needs its title beside it. */
  isLabelled?: boolean;
}

interface TableProps<Row> {
  rows: Row[];
  columns: Array<Column<Row> | false>;
  keyOf: (row: Row) => string;
  empty: ComponentChildren;
  /** Narrow enough to stay a table on a phone. */
  isAlwaysGrid?: boolean;
}

export function Table<Row>({ rows, columns, keyOf, empty, isAlwaysGrid }: TableProps<Row>): VNode {
  if (rows.length === 0) return <p class="empty">{empty}</p>;
  const shown = columns.filter((column) => column !== false);
  return (
    <table class={isAlwaysGrid ? undefined : 'stacked'}>
      <thead>
        <tr>
          {shown.map(({ title }) => (
            <th scope="col">{title}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <tr key={keyOf(row)}>
            {shown.map(({ title, cell, isTight, isName, isLabelled }) => (
              <td
                class={isTight ? 'tight' : isName ? 'named' : undefined}
                data-label={isLabelled ? title : undefined}
              >
                {cell(row)}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

/** One page at a time, so that a refresh is one call however far the reader has gone. */
export function Pager({ nextCursor }: { nextCursor: string | null }): VNode | null {
  const { path, query } = route.value;
  if (!nextCursor && !query.cursor) return null;
  const link = (label: string, cursor?: string): VNode => (
    <a class="button" href={href(path, { ...query, cursor })} onClick={() => scrollTo(0, 0)}>
      {label}
    </a>
  );
  return (
    <footer class="row">
      {query.cursor && link('First page')}
      {nextCursor && link('Next page', nextCursor)}
    </footer>
  );
}
