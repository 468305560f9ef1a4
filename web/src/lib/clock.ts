import { Store, useStore } from './store';

/** The `Date` header has whole seconds, so a smaller difference cannot be told from none. */
const LEAST_SKEW_MS = 2500;

let skewMs = 0;

/** The server's time, so that countdowns hold in a browser whose clock is wrong. */
export const now = () => Date.now() + skewMs;

export function noteServerTime(header: string | null): void {
  const differenceMs = Date.parse(header ?? '') + 500 - Date.now();
  if (!Number.isNaN(differenceMs))
    skewMs = Math.abs(differenceMs) < LEAST_SKEW_MS ? 0 : differenceMs;
}

const seconds = new Store(0);
setInterval(() => document.hidden || seconds.set(seconds.value + 1), 1000);

/** Renders the component again every second. */
export function useNow(): number {
  useStore(seconds);
  return now();
}
