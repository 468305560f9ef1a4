import { Store, useStore } from '../lib/store';
import { api, asApiError, changes, refusals, type ApiError } from './client';
import type { Me, Role } from './types';

export type Session =
  | { state: 'unknown' | 'out' }
  | { state: 'unreachable'; error: ApiError }
  | ({ state: 'in'; timezone: string } & Me);

export const session = new Store<Session>({ state: 'unknown' });

let isAsking = false;

/** Asks who is logged in, and for the store's zone. */
export async function refreshSession(): Promise<void> {
  if (isAsking) return;
  isAsking = true;
  try {
    const me = await api.get<Me & { timezone: string }>('/me');
    const next: Session = { state: 'in', ...me };
    if (JSON.stringify(next) !== JSON.stringify(session.value)) session.set(next);
  } catch (thrown) {
    const error = asApiError(thrown);
    if (error.status === 401) session.set({ state: 'out' });
    else if (session.value.state !== 'in') session.set({ state: 'unreachable', error });
  } finally {
    isAsking = false;
  }
}

// A wrong password is a 401 too, so a refusal alone does not end the session.
for (const cause of [refusals, changes])
  cause.subscribe(() => void (session.value.state === 'in' && refreshSession()));

export async function logOut(): Promise<void> {
  await api.ask('/logout', {});
  session.set({ state: 'out' });
}

export function useMe(): Me & { timezone: string } {
  const current = useStore(session);
  return current.state === 'in' ? current : { name: '', role: 'viewer', timezone: 'UTC' };
}

const ROLES: Role[] = ['viewer', 'operator', 'admin'];

export const roleAllows = (role: Role, least: Role) => ROLES.indexOf(role) >= ROLES.indexOf(least);

/** Whether the account has this role or a higher one. */
export const useCan = (least: Role) => roleAllows(useMe().role, least);
