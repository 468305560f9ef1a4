import './choice.css';

import type { ComponentChildren } from 'preact';
import { useId } from 'preact/hooks';
import { Icon, type IconName } from './Icon';

interface ToggleProps {
  label: string;
  hideLabel?: boolean;
  hint?: ComponentChildren;
  checked: boolean;
  disabled?: boolean;
  onChange: (checked: boolean) => void;
}

function Toggle({
  kind,
  label,
  hideLabel,
  hint,
  checked,
  disabled,
  onChange,
}: ToggleProps & { kind: 'checkbox' | 'switch' }) {
  return (
    <label class="toggle">
      <input
        type="checkbox"
        class={kind}
        role={kind === 'switch' ? kind : undefined}
        checked={checked}
        disabled={disabled}
        onChange={(event) => onChange(event.currentTarget.checked)}
      />
      <span class={hideLabel ? 'visually-hidden' : undefined}>
        {label}
        {hint && <span class="toggle-hint">{hint}</span>}
      </span>
    </label>
  );
}

export const Checkbox = (props: ToggleProps) => <Toggle kind="checkbox" {...props} />;

/** For what takes effect at once. */
export const Switch = (props: ToggleProps) => <Toggle kind="switch" {...props} />;

interface SegmentedProps<T> {
  label: string;
  options: readonly { value: T; label: string; icon?: IconName }[];
  iconsOnly?: boolean;
  value: T;
  onChange: (value: T) => void;
}

/** One of a few choices, all in view. They are radio buttons, so the arrow keys work. */
export function Segmented<T extends string>({
  label,
  options,
  iconsOnly,
  value,
  onChange,
}: SegmentedProps<T>) {
  const name = useId();
  return (
    <div class="segmented" role="radiogroup" aria-label={label}>
      {options.map((option) => (
        <label key={option.value} title={iconsOnly ? option.label : undefined}>
          <input
            type="radio"
            name={name}
            checked={option.value === value}
            onChange={() => onChange(option.value)}
          />
          {option.icon && <Icon name={option.icon} />}
          <span class={iconsOnly ? 'visually-hidden' : undefined}>{option.label}</span>
        </label>
      ))}
    </div>
  );
}
