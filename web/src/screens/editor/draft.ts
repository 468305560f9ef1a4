import { useEffect, useState } from 'preact/hooks';
import { useMe } from '../../api';
import type { Mapping } from './types';

export interface Draft {
  name: string;
  form: Mapping;
  /** While it is there, the YAML is on show and is what counts. */
  yaml?: string;
  /** Of the stored job that the edit began from. */
  version?: number;
}

/** Unsaved edits outlive their screen, as when someone goes to add a connection or must log in. */
const unsaved = new Map<string, Draft>();

addEventListener('beforeunload', (event) => {
  if (unsaved.size > 0) event.preventDefault();
});

export function useDraft(place: string, first: Draft) {
  const id = `${useMe().name} ${place}`;
  const [wasResumed] = useState(unsaved.has(id));
  const [draft, setDraft] = useState(unsaved.get(id) ?? first);
  useEffect(() => {
    if (unsaved.has(id)) unsaved.set(id, draft);
  }, [id, draft]);
  return {
    draft,
    wasResumed,
    /** Another view of the same job. */
    show: setDraft,
    edit: (change: (draft: Draft) => Partial<Draft>) => {
      unsaved.set(id, draft);
      setDraft((old) => ({ ...old, ...change(old) }));
    },
    forget: () => void unsaved.delete(id),
  };
}
