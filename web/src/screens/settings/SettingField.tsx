import { useId } from 'preact/hooks';
import { ZONES } from '../../lib/format';
import { Checkbox, Select, TextArea, TextField } from '../../ui';
import { isOn, wordingOf, type Setting } from './wording';

interface Props {
  setting: Setting;
  value: string;
  error?: string;
  onChange: (value: string) => void;
}

export function SettingField({ setting, value, error, onChange }: Props) {
  const zonesId = useId();
  const { label, hint, placeholder, control } = wordingOf(setting);
  if (control === 'switch')
    return (
      <Checkbox
        {...{ label, hint }}
        checked={isOn(value)}
        onChange={(on) => onChange(on ? 'on' : 'off')}
      />
    );
  if (Array.isArray(control))
    return <Select {...{ label, hint, error, value, onChange }} options={control} />;
  if (control === 'zone')
    return (
      <>
        <TextField {...{ label, hint, error, value, onChange }} required list={zonesId} />
        <datalist id={zonesId}>
          {ZONES.map((zone) => (
            <option key={zone} value={zone} />
          ))}
        </datalist>
      </>
    );
  const canReset = setting.default !== '' && value !== '' && value !== setting.default;
  const reset = canReset && (
    <button type="button" class="settings-reset" onClick={() => onChange(setting.default)}>
      Use the default{control !== 'lines' && `, ${setting.default}`}
    </button>
  );
  const field = {
    label,
    error,
    value,
    onChange,
    placeholder: placeholder ?? setting.default,
    hint: (hint ?? reset) && (
      <>
        {hint} {reset}
      </>
    ),
  };
  if (control !== 'lines') return <TextField {...field} />;
  // On a command line, a line break is written as \n.
  return <TextArea mono rows={6} {...field} value={value.replaceAll('\\n', '\n')} />;
}
