import type { ComponentChildren, ComponentType } from 'preact';
import { useState } from 'preact/hooks';
import { api, path, useAnswer, useApi } from '../../api';
import { sentence } from '../../lib/format';
import {
  Card,
  Empty,
  FormDialog,
  JobLink,
  Loaded,
  Opener,
  Table,
  TextField,
  type Column,
  type IconName,
} from '../../ui';
import { actionsColumn, RemoveButton, useList } from './parts';

export interface Entry<Value> {
  name: string;
  value: Value;
  masked_url?: string;
}

interface Check {
  problems: { severity: string; key: string; message: string }[];
  sample: string | null;
}

export interface FieldsProps<Value> {
  name: string;
  value: Value;
  onChange: (change: Partial<Value>) => void;
  /** What the server has against the keys that `pattern` matches. */
  errorAt: (pattern: RegExp) => string | undefined;
  sample: string | null;
}

/** All that differs between connections, formats, calendars and groups. */
export interface Kind<Value> {
  key: 'connections' | 'formats' | 'calendars' | 'groups';
  noun: string;
  title: string;
  icon: IconName;
  about: string;
  example: string;
  blank: Value;
  wide?: boolean;
  columns: Column<Entry<Value>>[];
  Fields: ComponentType<FieldsProps<Value>>;
  /** Turns what is being typed into what the server takes. */
  tidy?: (value: Value) => Value;
  /** Does what must come first, and returns the value to save. */
  prepare?: (name: string, value: Value) => Promise<Value>;
  rowAction?: (entry: Entry<Value>) => ComponentChildren;
}

function Users({ kind, name }: { kind: string; name: string }) {
  const { data } = useApi<{ jobs: string[]; more_jobs: boolean }>(
    path`/declarations/${kind}/${name}`,
    {},
    { live: false },
  );
  if (!data) return <p class="muted small">Looking for the jobs that use it…</p>;
  if (data.jobs.length === 0) return <p class="muted small">No job uses it.</p>;
  return (
    <p class="muted small">
      Used by{' '}
      {data.jobs.map((job, index) => (
        <span key={job}>
          {index > 0 && ', '}
          <JobLink name={job} />
        </span>
      ))}
      {data.more_jobs && ' and more'}.
    </p>
  );
}

function EntryDialog<Value>({
  kind,
  entry,
  onClose,
}: {
  kind: Kind<Value>;
  entry?: Entry<Value>;
  onClose: () => void;
}) {
  const [typedName, setName] = useState(entry?.name ?? '');
  const [value, setValue] = useState(entry?.value ?? kind.blank);
  const name = typedName.trim();
  const tidied = kind.tidy?.(value) ?? value;
  // If the check cannot be had, saving says why.
  const check = useAnswer<Check>(`/declarations/${kind.key}/check`, { name, value: tidied }).data;

  function errorAt(pattern: RegExp) {
    const problem = check?.problems.find(
      ({ severity, key }) => severity === 'error' && pattern.test(key),
    );
    return problem && sentence(problem.message.replace(/^\w+ ".*?": /, ''));
  }

  async function save() {
    const body = { value: (await kind.prepare?.(name, tidied)) ?? tidied };
    await (entry
      ? api.put(path`/declarations/${kind.key}/${name}`, body)
      : api.post(`/declarations/${kind.key}`, { name, ...body }));
  }

  return (
    <FormDialog
      title={entry ? `Edit ${name}` : `New ${kind.noun}`}
      wide={kind.wide}
      submit="Save"
      done={`The ${kind.noun} ${name} is saved.`}
      action={save}
      onClose={onClose}
    >
      {!entry && (
        <TextField
          label="Name"
          required
          placeholder={kind.example}
          error={name && errorAt(/^\/name$/)}
          value={typedName}
          onChange={setName}
        />
      )}
      <kind.Fields
        {...{ name, value, errorAt }}
        sample={check?.sample ?? null}
        onChange={(change) => setValue((old) => ({ ...old, ...change }))}
      />
      {entry && <Users kind={kind.key} name={name} />}
    </FormDialog>
  );
}

export function Declarations<Value>({ kind }: { kind: Kind<Value> }) {
  const entries = useList<Entry<Value>>(`/declarations/${kind.key}`);
  const actions = (entry: Entry<Value>) => (
    <>
      {kind.rowAction?.(entry)}
      <Opener
        small
        label={`Edit ${entry.name}`}
        dialog={(onClose) => <EntryDialog {...{ kind, entry, onClose }} />}
      >
        Edit
      </Opener>
      <RemoveButton name={entry.name} path={path`/declarations/${kind.key}/${entry.name}`}>
        <p>
          {kind.key === 'groups'
            ? 'Its jobs go on, with the node’s usual number of slots.'
            : 'It can be removed once no job uses it.'}
        </p>
        <Users kind={kind.key} name={entry.name} />
      </RemoveButton>
    </>
  );
  return (
    <>
      <Card
        flush
        title={kind.title}
        subtitle={kind.about}
        actions={
          <Opener
            variant="primary"
            icon="plus"
            dialog={(onClose) => <EntryDialog {...{ kind, onClose }} />}
          >
            New {kind.noun}
          </Opener>
        }
      >
        <Loaded of={entries}>
          {(rows) => (
            <Table
              label={kind.title}
              rows={rows}
              rowKey={({ name }) => name}
              empty={
                <Empty icon={kind.icon} title={`No ${kind.key} yet`}>
                  Add one here, or under <code>{kind.key}:</code> in a job file.
                </Empty>
              }
              columns={[
                { title: 'Name', cell: ({ name }) => <span class="name">{name}</span> },
                ...kind.columns,
                actionsColumn(actions),
              ]}
            />
          )}
        </Loaded>
      </Card>
      {Boolean(entries.data?.length) && (
        <p class="muted small">
          If a job file declares one of these, applying that file again undoes what you change here.
        </p>
      )}
    </>
  );
}
