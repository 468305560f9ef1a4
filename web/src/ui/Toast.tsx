import './toast.css';

import type { ComponentChildren } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { Store, useStore } from '../lib/store';
import { Button } from './Button';
import { Icon } from './Icon';

const MAX_TOASTS = 3;
const SHOWN_MS = { good: 5000, bad: 12_000 };

interface Toast {
  id: number;
  content: ComponentChildren;
  tone: 'good' | 'bad';
}

const toasts = new Store<Toast[]>([]);
let lastId = 0;

const dismiss = (id: number) => toasts.set(toasts.value.filter((each) => each.id !== id));

/** Says for a moment what has happened. */
export function toast(content: ComponentChildren, tone: Toast['tone'] = 'good'): void {
  const id = ++lastId;
  toasts.set([...toasts.value, { id, content, tone }].slice(-MAX_TOASTS));
  setTimeout(() => dismiss(id), SHOWN_MS[tone]);
}

export function Toasts() {
  const shown = useStore(toasts);
  const layer = useRef<HTMLDivElement>(null);
  // The popover that was shown last is on top, also of an open dialog.
  useLayoutEffect(() => {
    layer.current?.togglePopover(false);
    layer.current?.togglePopover(true);
  }, [shown]);
  return (
    <div class="toasts" role="status" popover="manual" ref={layer}>
      {shown.map(({ id, content, tone }) => (
        <div key={id} class={`toast tone-${tone}`}>
          <Icon name={tone === 'good' ? 'success' : 'failure'} />
          <p class="grow">{content}</p>
          <Button variant="ghost" small icon="close" label="Dismiss" onClick={() => dismiss(id)} />
        </div>
      ))}
    </div>
  );
}
