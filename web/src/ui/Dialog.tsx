import './dialog.css';

import type { ComponentChildren } from 'preact';
import { useId, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { Form } from './Action';
import { Button, type ButtonProps } from './Button';

interface DialogProps {
  title: string;
  wide?: boolean;
  onClose: () => void;
  children: ComponentChildren;
}

/** Open for as long as it is rendered. On a phone it is a sheet at the bottom. */
export function Dialog({ title, wide, onClose, children }: DialogProps) {
  const id = useId();
  const element = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const dialog = element.current;
    dialog?.showModal();
    dialog?.querySelector<HTMLElement>('.input:not([readonly], :disabled)')?.focus();
    return () => dialog?.close();
  }, []);
  return (
    <dialog
      ref={element}
      class={wide ? 'dialog dialog-wide' : 'dialog'}
      aria-labelledby={id}
      // The event comes late, and so also after one dialog has made way for another.
      onClose={({ currentTarget }) => currentTarget.isConnected && onClose()}
    >
      <header>
        <h2 id={id} class="grow">
          {title}
        </h2>
        <Button variant="ghost" small icon="close" label="Close" onClick={onClose} />
      </header>
      <div class="stack">{children}</div>
    </dialog>
  );
}

type FormDialogProps = DialogProps & Omit<Parameters<typeof Form>[0], 'onCancel'>;

/** A dialog that closes once its action has succeeded. */
export function FormDialog({ title, wide, onClose, action, ...form }: FormDialogProps) {
  return (
    <Dialog {...{ title, wide, onClose }}>
      <Form {...form} action={() => action().then(onClose)} onCancel={onClose} />
    </Dialog>
  );
}

/** A button, and the dialog that it opens. */
export function Opener({
  dialog,
  ...button
}: ButtonProps & { dialog: (onClose: () => void) => ComponentChildren }) {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <Button {...button} onClick={() => setOpen(true)} />
      {isOpen && dialog(() => setOpen(false))}
    </>
  );
}

type ConfirmButtonProps = Omit<ButtonProps, 'action'> &
  Pick<FormDialogProps, 'action' | 'done' | 'submit'> & {
    question: string;
    consequence: ComponentChildren;
  };

/** A button that asks before it acts. */
export function ConfirmButton({
  question,
  consequence,
  action,
  done,
  submit,
  ...button
}: ConfirmButtonProps) {
  return (
    <Opener
      {...button}
      dialog={(onClose) => (
        <FormDialog title={question} danger {...{ action, done, submit, onClose }}>
          <div>{consequence}</div>
        </FormDialog>
      )}
    />
  );
}
