import type { ComponentChildren } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { Button, Icon, type FieldProps } from '../../../ui';

/** Items that keep their identity, and so their focus, while others come and go. */
export function useRows<T>(first: () => T[], onChange: (items: T[]) => void) {
  const lastId = useRef(0);
  const withId = (item: T) => ({ id: ++lastId.current, item });
  const [rows, setRows] = useState(() => first().map(withId));
  function replace(next: typeof rows) {
    setRows(next);
    onChange(next.map(({ item }) => item));
  }
  return {
    rows: rows.map(({ id, item }) => ({
      id,
      item,
      change: (next: T) => replace(rows.map((row) => (row.id === id ? { id, item: next } : row))),
      remove: () => replace(rows.filter((row) => row.id !== id)),
    })),
    add: (item: T) => replace([...rows, withId(item)]),
  };
}

export const ErrorLine = ({ children }: { children: ComponentChildren }) =>
  children ? (
    <p class="field-error small" role="alert">
      <Icon name="warning" /> {children}
    </p>
  ) : null;

interface RowsProps extends FieldProps {
  /** A fault that the definition cannot hold, so that the server would not see it. */
  conflict?: string;
  add: string;
  onAdd: () => void;
  children: ComponentChildren;
}

export function Rows({ label, hint, error, conflict, add, onAdd, children }: RowsProps) {
  return (
    <fieldset class="editor-rows" data-conflict={conflict}>
      <legend class="field-label">{label}</legend>
      <div class="stack tight">
        {children}
        <ErrorLine>{conflict ?? error}</ErrorLine>
        {hint && <p class="field-notes">{hint}</p>}
        <div>
          <Button small icon="plus" onClick={onAdd}>
            {add}
          </Button>
        </div>
      </div>
    </fieldset>
  );
}
