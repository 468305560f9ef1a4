import type { ComponentChildren } from 'preact';
import { Card } from '../../ui';
import { EditingContext, type Editing } from './context';
import { Fields, KeyField, Remainder } from './fields';
import { Fold } from './Fold';
import { kindOf, withValue } from './form';
import { PLACES, SECTIONS } from './looks';
import { Builder } from './schedule/Builder';
import { Preview } from './schedule/Preview';
import type { Key, Mapping } from './types';
import { KindFields, KindPicker, named } from './What';

/** The last section takes the keys that have no other place. The switch has its own button. */
function sectionsFor(keys: Key[], form: Mapping) {
  const placed = [...Object.values(PLACES), ...Object.values(SECTIONS)].flat();
  const rest = keys
    .filter(({ name, is_kind }) => !is_kind && !placed.includes(name))
    .map(({ name }) => name)
    .filter((name) => name !== 'enabled' || name in form);
  return Object.entries(SECTIONS).map(([title, names], index, all) => ({
    title,
    keys: named(keys, index === all.length - 1 ? [...names, ...rest] : names),
  }));
}

interface Props extends Omit<Editing, 'kind' | 'set'> {
  nameField: ComponentChildren;
  /** Takes a function, since an upload ends after other fields may have changed. */
  onChange: (change: (form: Mapping) => Mapping) => void;
}

export function JobForm({ nameField, onChange, ...given }: Props) {
  const { keys } = given.table;
  const kindRow = kindOf(given.form, keys);
  const kind = kindRow?.name ?? '';
  const set: Editing['set'] = (pointer, value) =>
    onChange((form) => withValue(form, kind, pointer, value));
  const moreWhen = named(keys, PLACES.moreWhen);
  return (
    <EditingContext.Provider value={{ ...given, kind, set }}>
      <Remainder pointer="" known={keys.filter((row) => !row.is_kind || row === kindRow)} />
      <Card>
        <div class="editor-basics">
          {nameField}
          {named(keys, PLACES.basics).map((key) => (
            <KeyField key={key.pointer} {...key} />
          ))}
        </div>
      </Card>
      <Card title="What it does">
        {kind !== 'housekeeping' && <KindPicker onChange={(form) => onChange(() => form)} />}
        {kindRow && <KindFields key={kind} row={kindRow} />}
      </Card>
      <Card title={kind === 'ping' ? 'When it must report' : 'When it runs'}>
        <div class="editor-split">
          <div class="stack">
            <Builder />
            {named(keys, ['timezone']).map((key) => (
              <KeyField key={key.pointer} {...key} />
            ))}
          </div>
          <Preview check={given.check} />
        </div>
        <Fold title="Exceptions, late runs and other jobs" keys={moreWhen}>
          <Fields keys={moreWhen} />
        </Fold>
      </Card>
      <div class="card editor-sections">
        {sectionsFor(keys, given.form).map(({ title, keys }) => (
          <Fold key={title} title={title} keys={keys}>
            <Fields keys={keys} />
          </Fold>
        ))}
      </div>
    </EditingContext.Provider>
  );
}
