import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import { asApiError, type ApiError } from '../api';
import { sentence } from '../lib/format';
import { Button, type ButtonProps } from './Button';
import { Notice } from './States';
import { toast } from './Toast';

export interface Action {
  busy: boolean;
  error: ApiError | undefined;
  /** `done` is the toast for success. */
  run: (work: () => Promise<unknown>, done?: ComponentChildren) => void;
}

/** A change through the API. A failure is a toast, unless the caller shows `error` `inline`. */
export function useAction({ inline = false } = {}): Action {
  const [state, setState] = useState<{ busy: boolean; error?: ApiError }>({ busy: false });
  async function run(work: () => Promise<unknown>, done?: ComponentChildren) {
    setState({ busy: true });
    try {
      await work();
      setState({ busy: false });
      if (done) toast(done);
    } catch (thrown) {
      const error = asApiError(thrown);
      setState({ busy: false, error });
      if (!inline) toast(sentence(error.message), 'bad');
    }
  }
  return { busy: state.busy, error: state.error, run: (work, done) => void run(work, done) };
}

type ActionButtonProps = Omit<ButtonProps, 'action'> & {
  action: () => Promise<unknown>;
  done?: ComponentChildren;
};

export function ActionButton({ action, done, ...rest }: ActionButtonProps) {
  const { busy, run } = useAction();
  return <Button {...rest} busy={busy} onClick={() => run(action, done)} />;
}

interface FormProps {
  action: () => Promise<unknown>;
  done?: ComponentChildren;
  /** The text of its button. */
  submit: string;
  danger?: boolean;
  onCancel?: () => void;
  children?: ComponentChildren;
}

/** Fields, what the server has to say against them, and the button. */
export function Form({ action, done, submit, danger, onCancel, children }: FormProps) {
  const { busy, error, run } = useAction({ inline: true });
  function onSubmit(event: Event) {
    event.preventDefault();
    if (!busy) run(action, done);
  }
  return (
    <form class="stack" onSubmit={onSubmit}>
      {children}
      {error && <Notice tone="bad">{sentence(error.message)}</Notice>}
      <div class="row form-buttons">
        {onCancel && <Button onClick={onCancel}>Cancel</Button>}
        <Button type="submit" variant={danger ? 'danger' : 'primary'} busy={busy}>
          {submit}
        </Button>
      </div>
    </form>
  );
}
