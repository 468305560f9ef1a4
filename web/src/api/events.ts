import { now } from '../lib/clock';
import { Store } from '../lib/store';
import { apiUrl } from './client';
import { refreshSession } from './session';
import type { Run } from './types';

const RECONNECT_MS = 2000;

/** The run that changed last; without one, anything may have changed. */
export const news = new Store<{ run?: Run }>({});

/** When contact with the service was lost, or null while there is contact. */
export const lostAt = new Store<number | null>(null);

/** Holds the page's one event stream open while the tab is visible. Returns what stops that. */
export function followEvents(): () => void {
  let source: EventSource | undefined;
  let timer: number | undefined;

  function close() {
    source?.close();
    clearTimeout(timer);
  }

  function open() {
    close();
    if (document.hidden) return;
    source = new EventSource(apiUrl('/events'));
    source.addEventListener('run', (event: MessageEvent<string>) =>
      news.set({ run: JSON.parse(event.data) as Run }),
    );
    source.addEventListener('overflow', () => news.set({}));
    source.onopen = () => {
      lostAt.set(null);
      news.set({});
    };
    source.onerror = () => {
      close();
      lostAt.set(lostAt.value ?? now());
      void refreshSession();
      timer = window.setTimeout(open, RECONNECT_MS);
    };
  }

  open();
  document.addEventListener('visibilitychange', open);
  return () => {
    close();
    lostAt.set(null);
    document.removeEventListener('visibilitychange', open);
  };
}
