import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import { api, asApiError, path, useApi } from '../../api';
import { sentence } from '../../lib/format';
import { Button, Loaded, toast, useAction } from '../../ui';
import { Panel } from './Panel';
import { SettingField } from './SettingField';
import type { Setting } from './wording';

type Values = Record<string, string>;

/** Reads the settings once for all the cards of a page. */
export function WithSettings({
  children,
}: {
  children: (settings: Setting[]) => ComponentChildren;
}) {
  return <Loaded of={useApi<Setting[]>('/settings', {}, { live: () => false })}>{children}</Loaded>;
}

/** The server's message starts with the setting's key. */
export const settingError = (thrown: unknown) =>
  sentence(asApiError(thrown).message.replace(/^[\w.]+: /, ''));

/** Saves each by itself, and returns the errors by key. An empty value stands for the default. */
async function save(values: Values): Promise<Values> {
  const errors: Values = {};
  for (const [key, value] of Object.entries(values)) {
    try {
      await api.put(path`/config/${key}`, value.trim() ? { value: value.trim() } : {});
    } catch (thrown) {
      if (asApiError(thrown).status !== 400) throw thrown;
      errors[key] = settingError(thrown);
    }
  }
  return errors;
}

interface Props {
  title: string;
  about: ComponentChildren;
  settings: Setting[];
  keys: readonly string[];
  /** Stands under the fields, and gets the values as they are being typed. */
  children?: (values: Values) => ComponentChildren;
}

export function SettingsCard({ title, about, settings, keys, children }: Props) {
  const [drafts, setDrafts] = useState<Values>({});
  const [errors, setErrors] = useState<Values>({});
  const { busy, run } = useAction();
  const shown = keys.flatMap((key) => settings.filter((setting) => setting.key === key));
  const values = Object.fromEntries(shown.map(({ key, value }) => [key, drafts[key] ?? value]));
  const changed = Object.fromEntries(
    shown
      .filter(({ key, value }) => values[key] !== value)
      .map(({ key }) => [key, values[key] ?? '']),
  );
  const isChanged = Object.keys(changed).length > 0;

  async function submit() {
    const refused = await save(changed);
    setErrors(refused);
    // What was typed while the save was under way stays too.
    const isUnsaved = ([key, value]: [string, string]) => key in refused || value !== values[key];
    setDrafts((typed) => Object.fromEntries(Object.entries(typed).filter(isUnsaved)));
    if (Object.keys(refused).length === 0) toast('Saved.');
  }

  function onSubmit(event: Event) {
    event.preventDefault();
    if (isChanged && !busy) run(submit);
  }

  function discard() {
    setDrafts({});
    setErrors({});
  }

  return (
    <Panel title={title} about={about}>
      <form class="stack" onSubmit={onSubmit}>
        {shown.map((setting) => (
          <SettingField
            key={setting.key}
            setting={setting}
            value={values[setting.key] ?? ''}
            error={errors[setting.key]}
            onChange={(value) => setDrafts((old) => ({ ...old, [setting.key]: value }))}
          />
        ))}
        {children?.(values)}
        <div class="row form-buttons">
          <Button
            type="submit"
            variant={isChanged ? 'primary' : 'plain'}
            disabled={!isChanged}
            busy={busy}
          >
            Save
          </Button>
          {isChanged && <Button onClick={discard}>Discard</Button>}
        </div>
      </form>
    </Panel>
  );
}
