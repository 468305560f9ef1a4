import { useState } from 'preact/hooks';
import { Checkbox, Select, TextArea } from '../../../ui';
import { useEditing, useKey, type KeyProps } from '../context';
import { isScalar, itemsOf, textOf } from '../form';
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

const WAYS = [
  { value: 'none', label: 'It has none' },
  { value: 'variable', label: 'It honours DULY_DRY_RUN' },
  { value: 'command', label: 'Run another command' },
] as const;

function wayOf(value: Value | undefined) {
  if (value === undefined || /^(false|no|off)$/i.test(textOf(value))) return 'none';
  return /^(true|yes|on)$/i.test(textOf(value)) ? 'variable' : 'command';
}

export function DryRunField(props: KeyProps) {
  const { kind } = useEditing();
  const { value, change, field } = useKey(props);
  const [way, setWay] = useState<(typeof WAYS)[number]['value']>(wayOf(value));
  if (kind !== 'command' && way !== 'command') return <BooleanField {...props} />;
  function choose(next: typeof way) {
    setWay(next);
    change(next === 'variable' ? true : undefined);
  }
  return (
    <div class={way === 'command' ? 'stack editor-widens' : undefined}>
      <Select label={field.label} hint={field.hint} options={WAYS} value={way} onChange={choose} />
      {way === 'command' && <CommandField {...props} label="Command for the dry run" />}
    </div>
  );
}
