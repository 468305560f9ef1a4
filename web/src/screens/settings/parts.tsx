import type { ComponentChildren } from 'preact';
import { api, useApi } from '../../api';
import { Button, ConfirmButton, CopyButton, Dialog, type Column } from '../../ui';

/** A list that runs do not change. */
export const useList = <Item,>(path: string) => useApi<Item[]>(path, {}, { live: () => false });

export function RemoveButton({
  name,
  path,
  verb = 'Remove',
  children,
}: {
  name: string;
  path: string;
  verb?: string;
  children: ComponentChildren;
}) {
  return (
    <ConfirmButton
      small
      variant="ghost"
      icon="trash"
      label={`${verb} ${name}`}
      question={`${verb} ${name}?`}
      consequence={children}
      submit={verb}
      action={() => api.delete(path)}
    />
  );
}

export function actionsColumn<Row>(cell: (row: Row) => ComponentChildren): Column<Row> {
  return {
    title: 'Actions',
    heading: null,
    narrow: true,
    phone: 'aside',
    cell: (row) => <div class="settings-actions">{cell(row)}</div>,
  };
}

export function Snippet({ title, text }: { title: string; text: string }) {
  return (
    <div class="stack tight">
      <div class="row">
        <h3 class="grow">{title}</h3>
        <CopyButton text={text} label={`Copy: ${title}`} />
      </div>
      <pre class="code-block">{text.trimEnd()}</pre>
    </div>
  );
}

/** For a secret that Duly keeps only a hash of. */
export function ShownOnce({ title, wide, onClose, children }: Parameters<typeof Dialog>[0]) {
  return (
    <Dialog {...{ title, wide, onClose }}>
      {children}
      <div class="row form-buttons">
        <Button variant="primary" onClick={onClose}>
          Done
        </Button>
      </div>
    </Dialog>
  );
}
