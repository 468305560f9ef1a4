import { useId, useRef } from 'preact/hooks';
import type { JobKind } from '../../api';
import { Icon, JOB_KINDS, Notice } from '../../ui';
import { useEditing, type KeyProps } from './context';
import { Fields, keysOf, Remainder } from './fields';
import { Fold } from './Fold';
import { blankKind } from './form';
import { KINDS, PLACES } from './looks';
import type { Key, Mapping } from './types';

/** Only the kind's own key is swapped, and it comes back with its kind. */
export function KindPicker({ onChange }: { onChange: (form: Mapping) => void }) {
  const { form, kind } = useEditing();
  const group = useId();
  const earlier = useRef<Mapping>({});
  function choose(next: JobKind) {
    const { [kind]: old, ...rest } = form;
    earlier.current[kind] = old;
    onChange({ ...rest, [next]: rest[next] ?? earlier.current[next] ?? blankKind(next) });
  }
  return (
    <div class="editor-kinds" role="radiogroup" aria-label="Kind of job">
      {(Object.keys(KINDS) as JobKind[]).map((each) => (
        <label key={each} class="editor-tile">
          <input type="radio" name={group} checked={each === kind} onChange={() => choose(each)} />
          <Icon name={JOB_KINDS[each].icon} />
          <span>
            <strong>{JOB_KINDS[each].word}</strong>
            <span class="small wide-only"> {KINDS[each].purpose}</span>
          </span>
        </label>
      ))}
    </div>
  );
}

export const named = (keys: Key[], names: string[]): KeyProps[] =>
  keysOf(
    '',
    names.flatMap((name) => keys.filter((row) => row.name === name)),
  );

export function KindFields({ row }: { row: Key }) {
  const { table, form } = useEditing();
  const pointer = `/${row.name}`;
  const own = row.members
    ? keysOf(pointer, row.members)
    : row.name === 'command'
      ? [{ pointer, row }]
      : [];
  const all = [...own, ...named(table.keys, PLACES.what)];
  // `query` is another name for `script`, and takes its place.
  const usesQuery = useRef(row.name === 'sql' && 'query' in Object(form.sql)).current;
  const main = (KINDS[row.name as JobKind]?.main ?? [])
    .map((name) => (usesQuery && name === 'script' ? 'query' : name))
    .flatMap((name) => all.filter((key) => [name, `${pointer}/${name}`].includes(key.pointer)));
  // A group's heading would seem to cover the fields after it, so groups come last.
  const isGroup = (key: KeyProps) => Number(key.row.type === 'mapping');
  const more = [...all]
    .sort((a, b) => isGroup(a) - isGroup(b))
    .filter((key) => !main.includes(key) && (key.pointer !== '/sql/query' || usesQuery));
  return (
    <>
      {row.name === 'ping' && (
        <Notice>
          Duly runs nothing itself. It gives you an address for the other system to call, and tells
          you when that call does not come on time.
        </Notice>
      )}
      {main.length > 0 && <Fields keys={main} />}
      {row.members && <Remainder pointer={pointer} known={row.members} />}
      <Fold title="More options" keys={more}>
        <Fields keys={more} />
      </Fold>
    </>
  );
}
