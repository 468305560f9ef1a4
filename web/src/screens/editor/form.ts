/** A form is the whole definition. A field changes its own key in it, and so no other is lost. */
import type { Key, Mapping, Problem, Value } from './types';

export const isMapping = (value: Value | undefined): value is Mapping =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

export const isScalar = (value: Value | undefined) => typeof value !== 'object' || value === null;

export const isBlank = (value: Value | undefined) => value == null || value === '';

export const textOf = (value: Value | undefined) =>
  typeof value === 'object' || value === undefined ? '' : String(value);

/** A lone value is a list of one. */
export const itemsOf = (value: Value | undefined): Value[] =>
  Array.isArray(value) ? value : isBlank(value) ? [] : [value];

export const pointerTo = (parent: string, name: string) =>
  `${parent}/${name.replaceAll('~', '~0').replaceAll('/', '~1')}`;

const stepsOf = (pointer: string) =>
  pointer
    .split('/')
    .slice(1)
    .map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'));

export const valueAt = (form: Mapping, pointer: string) =>
  stepsOf(pointer).reduce<Value | undefined>(
    (value, step) => (isMapping(value) ? value[step] : undefined),
    form,
  ) ?? undefined;

function put(mapping: Mapping, [name = '', ...rest]: string[], value?: Value): Mapping {
  const old = mapping[name];
  const inner = rest.length ? put(isMapping(old) ? old : {}, rest, value) : undefined;
  const next = inner ? (Object.keys(inner).length ? inner : undefined) : value;
  const changed = { ...mapping, [name]: next };
  if (next === undefined) delete changed[name];
  return changed;
}

/** `undefined` removes the key, and the mappings that this leaves empty, but for the kind's. */
export function withValue(form: Mapping, kind: string, pointer: string, value?: Value): Mapping {
  const changed = put(form, stepsOf(pointer), value);
  return kind in form && !(kind in changed) ? { ...changed, [kind]: blankKind(kind) } : changed;
}

export const blankKind = (kind: string): Value =>
  kind === 'command' ? '' : kind === 'ping' ? true : {};

export const kindOf = (form: Mapping, keys: Key[]) =>
  keys.find((key) => key.is_kind && form[key.name] != null);

export const isWithin = ({ key }: Problem, pointer: string) =>
  key === pointer || key.startsWith(`${pointer}/`);

export const isError = (problem: Problem) => problem.severity === 'error';
