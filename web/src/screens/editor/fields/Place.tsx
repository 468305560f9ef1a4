/** Where an import reads, or an export writes. */
import { useRef, useState } from 'preact/hooks';
import { api, path, useApi } from '../../../api';
import { formatBytes } from '../../../lib/format';
import { Segmented } from '../../../ui';
import { useEditing, useKey, type KeyProps } from '../context';
import { isMapping, textOf, valueAt } from '../form';
import type { Value } from '../types';
import { UploadButton } from '../Upload';
import { Fields, keysOf, Remainder } from '.';
import { Pick, Text } from './Plain';

const WAYS = [
  { value: 'path', label: 'A path' },
  { value: 'server', label: 'A server' },
  { value: 'upload', label: 'An upload' },
  { value: 'run', label: 'Per run' },
] as const;

type Way = (typeof WAYS)[number]['value'];

/** A name of its own, so that no job reads the new file before this one is saved. */
function freeName(file: File, taken: string[]): string {
  const wanted = file.name
    .replace(/[^\w.-]+/g, '-')
    .replace(/^[.-]+|^\d+$/, 'file-$&')
    .slice(0, 100);
  let name = wanted;
  for (let count = 2; taken.includes(name); count++) name = `${count}-${wanted}`;
  return name;
}

interface Upload {
  name: string;
  size: number;
}

function Uploaded({
  name,
  error,
  onChange,
}: {
  name: string;
  error: string;
  onChange: (name: string) => void;
}) {
  const uploads = useApi<Upload[]>('/uploads', {}, { live: () => false }).data ?? [];
  const options = uploads.map(
    ({ name, size }) => [name, `${name} (${formatBytes(size)})`] as const,
  );
  async function keep(upload: number, file: File) {
    const taken = (await api.get<Upload[]>('/uploads')).map(({ name }) => name);
    const kept = await api.put<Upload>(path`/uploads/${freeName(file, taken)}`, { upload });
    onChange(kept.name);
  }
  return (
    <div class="editor-beside">
      <Pick
        label="Uploaded file"
        hideLabel
        hint="It is kept in the store, so that any node can read it"
        error={error}
        blank="Choose…"
        options={Object.fromEntries(options)}
        value={name}
        onChange={onChange}
      />
      <UploadButton onUploaded={keep}>Upload a file</UploadButton>
    </div>
  );
}

export function PlaceField(props: KeyProps) {
  const { table, form, isStrict } = useEditing();
  const { value, look, change, field } = useKey(props);
  const isImport = !props.row.required;
  const [way, setWay] = useState<Way>(() => {
    if (isMapping(value)) return 'upload' in value ? 'upload' : 'server';
    return value === undefined && valueAt(form, '/import/table') ? 'run' : 'path';
  });
  const earlier = useRef<Partial<Record<Way, Value>>>({});
  function choose(next: Way) {
    earlier.current[way] = value;
    setWay(next);
    change(earlier.current[next]);
  }
  const isUnfinished = way !== 'run' && value === undefined;
  const error = isUnfinished && isStrict ? 'Say which file.' : field.error;
  return (
    <fieldset class="editor-rows" data-unfinished={isUnfinished || undefined}>
      <legend class="field-label">{field.label}</legend>
      <div class="stack tight">
        <div>
          <Segmented
            label={field.label}
            options={isImport ? WAYS : WAYS.slice(0, 2)}
            value={way}
            onChange={choose}
          />
        </div>
        {way === 'path' && (
          <Text
            label="Path of the file"
            hideLabel
            mono
            error={error}
            placeholder={look.example}
            value={textOf(value)}
            onChange={change}
          />
        )}
        {way === 'server' && (
          <>
            <Fields
              keys={keysOf(props.pointer, table.remote_keys).map((key) => ({
                ...key,
                isWanted: true,
              }))}
            />
            <Remainder pointer={props.pointer} known={table.remote_keys} />
          </>
        )}
        {way === 'upload' && (
          <Uploaded
            name={textOf(isMapping(value) ? value.upload : '')}
            error={error}
            onChange={(upload) => change(upload && { upload })}
          />
        )}
        {way === 'run' && <p class="field-notes">Whoever starts a run hands it a file.</p>}
      </div>
    </fieldset>
  );
}
