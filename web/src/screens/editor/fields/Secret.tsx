import { useRef } from 'preact/hooks';
import { Button, Link } from '../../../ui';
import { useEditing, useKey, type KeyProps } from '../context';
import { isMapping, isScalar, textOf } from '../form';
import type { Value } from '../types';
import { namesIn } from './Names';
import { Pick, Text, type TextProps } from './Plain';

export const isTextOrSecret = (value: Value | undefined) =>
  isMapping(value)
    ? Object.keys(value).join() === 'secret' && isScalar(value.secret)
    : isScalar(value);

interface Props extends Omit<TextProps, 'value' | 'onChange'> {
  value: Value | undefined;
  onChange: (value: Value) => void;
}

/** Text or, at the press of a button, one of the store's secrets. Each is there when it is back. */
export function TextOrSecret({ value, onChange, ...text }: Props) {
  const secrets = namesIn(useEditing().declared.secrets);
  const isSecret = isMapping(value);
  const other = useRef<Value>(isSecret ? '' : { secret: '' });
  function swap() {
    onChange(other.current);
    other.current = value ?? '';
  }
  return (
    <div class={text.hideLabel ? 'editor-beside' : 'editor-beside editor-labelled'}>
      {isSecret ? (
        <Pick
          label={text.label}
          hideLabel={text.hideLabel}
          hint={
            Object.keys(secrets).length ? (
              text.hint
            ) : (
              <Link to="/settings/secrets">Add a secret</Link>
            )
          }
          error={value.secret ? text.error : text.error && 'Choose a secret.'}
          blank="Choose a secret…"
          options={secrets}
          value={textOf(value.secret)}
          onChange={(secret) => onChange({ secret })}
        />
      ) : (
        <Text {...text} value={textOf(value)} onChange={onChange} />
      )}
      <Button
        icon="key"
        label={`Use a secret for ${text.label}`}
        aria-pressed={isSecret}
        onClick={swap}
      />
    </div>
  );
}

export function SecretField({ isLong, ...props }: KeyProps & { isLong?: boolean }) {
  const { value, look, change, field } = useKey(props);
  return (
    <TextOrSecret
      {...field}
      isLong={isLong}
      isMasked={/password|bearer|secret/.test(props.row.name)}
      mono={look.mono}
      placeholder={look.example}
      value={value}
      onChange={change}
    />
  );
}

export const LongSecretField = (props: KeyProps) => <SecretField {...props} isLong />;
