import './field.css';

import type { ComponentChildren, JSX } from 'preact';
import { useId } from 'preact/hooks';
import { Icon } from './Icon';

export interface FieldProps {
  label: string;
  /** Leaves the label to screen readers, as in a row of filters. */
  hideLabel?: boolean;
  hint?: ComponentChildren;
  error?: string | null;
}

interface ControlProps {
  id: string;
  'aria-invalid': boolean;
  'aria-describedby': string;
}

/** A label, a hint and an error around a control, which takes the props that tie them to it. */
export function Field({
  label,
  hideLabel,
  hint,
  error,
  children,
}: FieldProps & { children: (control: ControlProps) => ComponentChildren }) {
  const id = useId();
  return (
    <div class="field">
      <label for={id} class={hideLabel ? 'visually-hidden' : 'field-label'}>
        {label}
      </label>
      {children({ id, 'aria-invalid': Boolean(error), 'aria-describedby': `${id}-notes` })}
      <div id={`${id}-notes`} class="field-notes">
        {error && (
          <p class="field-error" role="alert">
            <Icon name="warning" /> {error}
          </p>
        )}
        {hint && <p>{hint}</p>}
      </div>
    </div>
  );
}

interface Value<T = string> {
  value: T;
  onChange: (value: T) => void;
}

type TextProps<Tag extends 'input' | 'textarea'> = FieldProps &
  Value & { mono?: boolean } & Omit<JSX.IntrinsicElements[Tag], keyof Value | 'label'>;

export function TextField({
  label,
  hideLabel,
  hint,
  error,
  mono,
  onChange,
  ...rest
}: TextProps<'input'>) {
  return (
    <Field {...{ label, hideLabel, hint, error }}>
      {(control) => (
        <input
          class={mono ? 'input mono' : 'input'}
          spellcheck={false}
          autocapitalize="off"
          {...control}
          {...(rest as JSX.IntrinsicElements['input'])}
          onInput={(event) => onChange(event.currentTarget.value)}
        />
      )}
    </Field>
  );
}

export function TextArea({
  label,
  hideLabel,
  hint,
  error,
  mono,
  onChange,
  ...rest
}: TextProps<'textarea'>) {
  return (
    <Field {...{ label, hideLabel, hint, error }}>
      {(control) => (
        <textarea
          class={mono ? 'input mono' : 'input'}
          rows={4}
          spellcheck={!mono}
          {...control}
          {...rest}
          onInput={(event) => onChange(event.currentTarget.value)}
        />
      )}
    </Field>
  );
}

export type Option<T extends string> = T | { value: T; label: string };

export function Select<T extends string>({
  options,
  value,
  onChange,
  disabled,
  ...field
}: FieldProps & Value<T> & { options: readonly Option<T>[]; disabled?: boolean }) {
  return (
    <Field {...field}>
      {(control) => (
        <span class="select">
          <select
            class="input"
            {...control}
            value={value}
            disabled={disabled}
            onChange={(event) => onChange(event.currentTarget.value as T)}
          >
            {options
              .map((option) =>
                typeof option === 'string' ? { value: option, label: option } : option,
              )
              .map((option) => (
                <option key={option.value} value={option.value}>
                  {option.label}
                </option>
              ))}
          </select>
          <Icon name="down" />
        </span>
      )}
    </Field>
  );
}

/** The key "/" puts the cursor in a screen's first one. */
export function SearchField({ label, value, onChange }: { label: string } & Value) {
  return (
    <span class="search">
      <Icon name="search" />
      <input
        class="input"
        type="search"
        aria-label={label}
        placeholder={label}
        spellcheck={false}
        autocapitalize="off"
        value={value}
        onInput={(event) => onChange(event.currentTarget.value)}
      />
    </span>
  );
}
