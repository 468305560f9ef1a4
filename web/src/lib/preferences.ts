import { Store } from './store';

/** A choice that this browser remembers. The first of `choices` is the default. */
export function preference<T extends string>(
  name: string,
  choices: readonly [T, ...T[]],
): Store<T> {
  const key = `duly.${name}`;
  const store = new Store(choices[0]);
  try {
    const saved = localStorage.getItem(key);
    store.set(choices.find((choice) => choice === saved) ?? choices[0]);
    store.subscribe((value) => localStorage.setItem(key, value));
  } catch {
    // A frame may be denied storage. The choice then lasts as long as the page.
  }
  return store;
}

export const theme = preference('theme', ['auto', 'light', 'dark']);
export const zoneChoice = preference('zone', ['job', 'mine', 'utc']);

const applyTheme = (value: string) => (document.documentElement.dataset.theme = value);
applyTheme(theme.value);
theme.subscribe(applyTheme);

/** A colour token's present value, for a canvas: `tokenColor('--accent')`. */
export function tokenColor(token: string): string {
  const probe = document.body.appendChild(document.createElement('span'));
  probe.style.color = `var(${token})`;
  const { color } = getComputedStyle(probe);
  probe.remove();
  return color;
}
