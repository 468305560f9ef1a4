import { PREFIX, queryString, type Query } from './url';
import { Store, useStore } from './store';

export interface Place {
  path: string;
  query: URLSearchParams;
  hash: string;
}

function here(): Place {
  const { pathname, search, hash } = location;
  const inside = `${pathname}/`.startsWith(`${PREFIX}/`) ? pathname.slice(PREFIX.length) : pathname;
  return {
    path: inside.replace(/\/$/, '') || '/',
    query: new URLSearchParams(search),
    hash: hash.slice(1),
  };
}

export const place = new Store(here());
addEventListener('popstate', () => place.set(here()));

/** The `href` of a screen. */
export const href = (to: string, query?: Query) => PREFIX + to + queryString(query);

export function navigate(to: string, { replace = false } = {}): void {
  const from = place.value.path;
  history[replace ? 'replaceState' : 'pushState'](null, '', PREFIX + to);
  place.set(here());
  if (place.value.path !== from) scrollTo(0, 0);
}

/** Changes some filters in the URL and keeps the others. An empty value removes its filter. */
export function setQuery(changes: Query): void {
  const { path, query } = place.value;
  const kept = Object.fromEntries([...query.keys()].map((key) => [key, query.getAll(key)]));
  navigate(path + queryString({ ...kept, ...changes }), { replace: true });
}

export const useQuery = () => useStore(place).query;

/** Like `useState`, for one filter in the URL. */
export function useFilter(key: string): [string, (value: string) => void] {
  return [useQuery().get(key) ?? '', (value) => setQuery({ [key]: value })];
}

function decoded(segment: string): string {
  try {
    return decodeURIComponent(segment);
  } catch {
    return segment;
  }
}

/** What stands in `path` for each `*` of the pattern, or null if it does not match. */
export function match(pattern: string, path: string): string[] | null {
  const wanted = pattern.split('/');
  const given = path.split('/');
  if (wanted.length !== given.length) return null;
  if (wanted.some((part, index) => part !== '*' && part !== given[index])) return null;
  return given.filter((_, index) => wanted[index] === '*').map(decoded);
}
