import { useState } from 'preact/hooks';
import { Checkbox, Select, TextArea } from '../../../ui';
import { useEditing, useKey, type KeyProps } from '../context';
import { isScalar, itemsOf, textOf } from '../form';
import { optionsOf } from '../schedule/Controls';
import type { Value } from '../types';
import { BooleanField, rowsFor } from './Plain';

/** A list is shown with an argument on each line, which not every list survives. */
export const isCommand = (value: Value) =>
  Array.isArray(value)
    ? value.at(-1) !== '' && value.every((item) => isScalar(item) && !/[\r\n]/.test(textOf(item)))
    : isScalar(value);

export function CommandField({ label, ...props }: KeyProps & { label?: string }) {
  const { value, look, change, field } = useKey(props);
  const [isList, setList] = useState(Array.isArray(value));
  const [text, setText] = useState(itemsOf(value).map(textOf).join('\n'));
  function update(nextText: string, asList: boolean) {
    setText(nextText);
    setList(asList);
    change(asList && nextText ? nextText.replace(/\n+$/, '').split('\n') : nextText);
  }
  return (
    <div class="stack tight">
      <TextArea
        {...field}
        label={label ?? field.label}
        mono
        autocapitalize="off"
        rows={rowsFor(text, 2)}
        placeholder={look.example}
        value={text}
        onChange={(next) => update(next, isList)}
      />
      <Checkbox
        label="No shell: the program on the first line, then one argument on each"
        checked={isList}
        onChange={(next) => update(text, next)}
      />
    </div>
  );
}

type Way = 'none' | 'honoured' | 'command';

/** The other kinds have a dry run built in, or can have none. */
const WAYS: Record<string, Partial<Record<Way, string>>> = {
  command: {
    none: 'It has none',
    honoured: 'It honours DULY_DRY_RUN',
    command: 'Run another command',
  },
  http: { none: 'It has none', honoured: 'The server honours Duly-Dry-Run' },
  handler: { none: 'It has none', honoured: 'The handler honours it' },
};

function wayOf(value: Value | undefined) {
  if (value === undefined || /^(false|no|off)$/i.test(textOf(value))) return 'none';
  return /^(true|yes|on)$/i.test(textOf(value)) ? 'honoured' : 'command';
}

export function DryRunField(props: KeyProps) {
  const { kind } = useEditing();
  const { value, change, field } = useKey(props);
  const [way, setWay] = useState<Way>(wayOf(value));
  const ways = WAYS[kind];
  if (!ways || (way === 'command' && !ways.command)) return <BooleanField {...props} />;
  function choose(next: typeof way) {
    setWay(next);
    change(next === 'honoured' ? true : undefined);
  }
  return (
    <div class={way === 'command' ? 'stack editor-widens' : undefined}>
      <Select
        label={field.label}
        hint={field.hint}
        options={optionsOf(ways as Record<Way, string>)}
        value={way}
        onChange={choose}
      />
      {way === 'command' && <CommandField {...props} label="Command for the dry run" />}
    </div>
  );
}
