import { Select, TextArea, TextField, type FieldProps } from '../../../ui';
import { useKey, type KeyProps } from '../context';
import { itemsOf, textOf } from '../form';
import { wordFor } from '../looks';

const MOST_ROWS = 16;

export const rowsFor = (text: string, least: number) =>
  Math.min(Math.max(text.split('\n').length, least), MOST_ROWS);

export interface TextProps extends FieldProps {
  value: string;
  onChange: (text: string) => void;
  mono?: boolean;
  placeholder?: string;
  isLong?: boolean;
  isMasked?: boolean;
}

/** An `<input>` would drop line breaks, so text that has one gets an area. */
export function Text({ isLong, isMasked, ...props }: TextProps) {
  if (isLong || props.value.includes('\n'))
    return <TextArea {...props} rows={rowsFor(props.value, 3)} />;
  return isMasked ? (
    <TextField {...props} type="password" autocomplete="new-password" />
  ) : (
    <TextField {...props} autocomplete="off" />
  );
}

export function LineField({ isLong, ...props }: KeyProps & { isLong?: boolean }) {
  const { value, look, usual, change, field } = useKey(props);
  return (
    <Text
      {...field}
      isLong={isLong}
      mono={look.mono}
      placeholder={usual ?? look.example}
      value={textOf(value)}
      onChange={change}
    />
  );
}

export const LongField = (props: KeyProps) => <LineField {...props} isLong />;

export function AddressesField(props: KeyProps) {
  const { value, change, field } = useKey(props);
  return <Text {...field} value={itemsOf(value).map(textOf).join(', ')} onChange={change} />;
}

interface PickProps extends FieldProps {
  value: string;
  onChange: (value: string) => void;
  /** What it means to pick nothing. */
  blank: string;
  options: Record<string, string>;
}

/** A drop-down that also offers the value that it has, whatever that is. */
export function Pick({ blank, options, ...props }: PickProps) {
  const all = new Map([['', blank], ...Object.entries(options)]);
  if (!all.has(props.value)) all.set(props.value, props.value);
  return <Select {...props} options={[...all].map(([value, label]) => ({ value, label }))} />;
}

export function ChoiceField({ words, ...props }: KeyProps & { words?: Record<string, string> }) {
  const { value, look, usual, change, field } = useKey(props);
  const options = {
    ...Object.fromEntries(props.row.choices?.map((name) => [name, wordFor(name)]) ?? []),
    ...(words ?? look.words),
  };
  const blank = usual ? `${options[usual] ?? usual} (default)` : 'Default';
  return <Pick {...field} {...{ blank, options }} value={textOf(value)} onChange={change} />;
}

export const BooleanField = (props: KeyProps) => (
  <ChoiceField {...props} words={{ true: 'Yes', false: 'No' }} />
);
