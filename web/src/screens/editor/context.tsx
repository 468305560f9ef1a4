import { createContext } from 'preact';
import { useContext } from 'preact/hooks';
import { sentence } from '../../lib/format';
import { Icon, Prose } from '../../ui';
import { isBlank, isError, isWithin, valueAt } from './form';
import { lookOf } from './looks';
import type { Check, Declared, Key, KeyTable, Mapping, Problem, Value } from './types';

export interface Editing {
  table: KeyTable;
  declared: Declared;
  form: Mapping;
  kind: string;
  check: Check | undefined;
  /** Until someone tries to save, what is still empty is not called a fault. */
  isStrict: boolean;
  set: (pointer: string, value?: Value) => void;
}

export const EditingContext = createContext<Editing | null>(null);

export function useEditing(): Editing {
  const editing = useContext(EditingContext);
  if (!editing) throw new Error('a field needs a form around it');
  return editing;
}

export interface KeyProps {
  pointer: string;
  row: Key;
  /** Its mapping is wanted, even while that is still empty. */
  isWanted?: boolean;
}

/** A message without the keys in front of it, since it stands at its field. */
export function wordsOf({ key, message }: Problem): string {
  const keys = key.replace(/\/\d+/g, '').slice(1).replaceAll('/', '.');
  return sentence(message.startsWith(`${keys}: `) ? message.slice(keys.length + 2) : message);
}

const Warning = ({ text }: { text: string }) => (
  <span class="toned tone-warn">
    <Icon name="warning" /> <Prose text={text} />
  </span>
);

/** All that a control needs: its key's value and look, and the props of its `Field`. */
export function useKey({ pointer, row, isWanted }: KeyProps) {
  const { form, check, isStrict, set } = useEditing();
  const value = valueAt(form, pointer);
  const look = lookOf(pointer, row);
  const problems = check?.problems.filter((problem) => isWithin(problem, pointer)) ?? [];
  const hasParent = isWanted || valueAt(form, pointer.replace(/\/[^/]*$/, '')) !== undefined;
  const isMissing = row.required && hasParent && isBlank(value);
  const errors = isMissing ? ['Fill this in.'] : problems.filter(isError).map(wordsOf);
  const warnings = problems.filter((problem) => !isError(problem)).map(wordsOf);
  return {
    value,
    look,
    usual: value === undefined ? check?.values?.[pointer] : undefined,
    change: (next?: Value) => set(pointer, next === '' ? undefined : next),
    field: {
      label: look.label,
      hint: warnings.length ? <Warning text={warnings.join(' ')} /> : look.hint,
      error: isStrict || !isBlank(value) ? errors.join(' ') : '',
    },
  };
}
