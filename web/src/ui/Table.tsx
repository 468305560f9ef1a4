import './table.css';

import type { ComponentChildren } from 'preact';
import { Button } from './Button';

export interface Column<Row> {
  title: string;
  /** Stands in the heading instead of the title. With null, only screen readers get the title. */
  heading?: ComponentChildren;
  cell: (row: Row) => ComponentChildren;
  /** As narrow as its content. */
  narrow?: boolean;
  align?: 'end';
  /**
   * On a phone a row folds. `lead` and `aside` cells share its first line, a `full` cell has a line
   * to itself, and any other has one with its title in front. The first column leads by default.
   */
  phone?: 'lead' | 'aside' | 'full' | 'hidden';
}

interface TableProps<Row> {
  label: string;
  /** Those that are false are left out. */
  columns: readonly (Column<Row> | false)[];
  rows: readonly Row[];
  rowKey: (row: Row) => string | number;
  /** Stands instead of a table without rows. */
  empty?: ComponentChildren;
}

export function Table<Row>({ label, columns, rows, rowKey, empty }: TableProps<Row>) {
  if (rows.length === 0 && empty) return <>{empty}</>;
  const shown = columns.filter((column) => column !== false);
  const classes = shown.map(({ narrow, align, phone }, index) =>
    [narrow && 'cell-narrow', align && 'cell-end', `cell-${phone ?? (index ? 'titled' : 'lead')}`]
      .filter(Boolean)
      .join(' '),
  );
  return (
    <div class="table-frame">
      <table class="table" aria-label={label}>
        <thead>
          <tr>
            {shown.map(({ title, heading = title }, index) => (
              <th key={title} scope="col" class={classes[index]}>
                {heading ?? <span class="visually-hidden">{title}</span>}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr key={rowKey(row)}>
              {shown.map(({ title, cell }, index) => (
                <td key={title} class={classes[index]} data-title={title}>
                  {cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

interface PagerProps {
  /** The cursor of this page, which is empty on the first. */
  after: string;
  next: string | number | null;
  onChange: (after: string) => void;
}

/** Goes under a table whose rows come in pages. */
export function Pager({ after, next, onChange }: PagerProps) {
  if (!after && next === null) return null;
  function turnTo(cursor: string) {
    onChange(cursor);
    scrollTo(0, 0);
  }
  return (
    <div class="pager row">
      <Button small icon="left" disabled={!after} onClick={() => turnTo('')}>
        First page
      </Button>
      <Button small icon="right" disabled={next === null} onClick={() => turnTo(String(next))}>
        Next page
      </Button>
    </div>
  );
}
