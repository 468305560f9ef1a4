/** Keys that name something the store knows. */
import { useId, useState } from 'preact/hooks';
import { useApi } from '../../../api';
import { ZONES } from '../../../lib/format';
import { Checkbox, Link, TextField } from '../../../ui';
import { useEditing, useKey, type KeyProps } from '../context';
import { textOf } from '../form';
import type { Mapping } from '../types';
import { ChoiceField, LineField, Pick } from './Plain';

const BUILT_IN_FORMATS = { csv: 'CSV', jsonl: 'JSON lines', xml: 'XML' };

export const namesIn = (declared: Mapping = {}) =>
  Object.fromEntries(Object.keys(declared).map((name) => [name, name]));

export function ConnectionField(props: KeyProps) {
  const { value, look, change, field } = useKey(props);
  const options = namesIn(useEditing().declared.connections);
  const advice = Object.keys(options).length === 0 && (
    <Link to="/settings/connections">Add a connection</Link>
  );
  return (
    <Pick
      {...field}
      hint={advice || field.hint}
      blank={look.words?.[''] ?? (props.row.required ? 'Choose…' : 'None')}
      options={options}
      value={textOf(value)}
      onChange={change}
    />
  );
}

export const FormatField = (props: KeyProps) => (
  <ChoiceField
    {...props}
    words={{ ...BUILT_IN_FORMATS, ...namesIn(useEditing().declared.formats) }}
  />
);

interface Handler {
  name: string;
  description: string | null;
  live: boolean;
}

/** A job may be saved before its application has offered the handler, so a name can be typed. */
export function HandlerField(props: KeyProps) {
  const { value, change, field } = useKey(props);
  const handlers = useApi<Handler[]>('/handlers', {}, { live: () => false }).data ?? [];
  const [isTyping, setTyping] = useState(false);
  const chosen = handlers.find(({ name }) => name === value);
  const options = handlers.map(({ name, live }) => [name, live ? name : `${name} (away)`] as const);
  if (handlers.length === 0) return <LineField {...props} />;
  return (
    <div class="stack tight">
      {isTyping ? (
        <LineField {...props} />
      ) : (
        <Pick
          {...field}
          hint={chosen ? chosen.description : value && 'No application offers this one yet'}
          blank="Choose…"
          options={Object.fromEntries(options)}
          value={textOf(value)}
          onChange={change}
        />
      )}
      <Checkbox label="It is not in the list yet" checked={isTyping} onChange={setTyping} />
    </div>
  );
}

function Suggesting({ names, ...props }: KeyProps & { names: string[] }) {
  const { value, usual, change, field } = useKey(props);
  const id = useId();
  return (
    <>
      <TextField {...field} list={id} placeholder={usual} value={textOf(value)} onChange={change} />
      <datalist id={id}>
        {names.map((name) => (
          <option key={name} value={name} />
        ))}
      </datalist>
    </>
  );
}

export const ZoneField = (props: KeyProps) => <Suggesting {...props} names={ZONES} />;

export const GroupField = (props: KeyProps) => (
  <Suggesting {...props} names={Object.keys(useEditing().declared.groups ?? {})} />
);
