import { useState } from 'preact/hooks';
import { api, path, type Timestamp } from '../../api';
import {
  Card,
  Checkbox,
  Empty,
  FormDialog,
  Loaded,
  Notice,
  Opener,
  Table,
  TextArea,
  TextField,
  Time,
} from '../../ui';
import { actionsColumn, RemoveButton, useList } from './parts';

export interface Secret {
  name: string;
  set_at: Timestamp | null;
  set_by: string | null;
}

export const setSecret = (name: string, value: string) =>
  api.put(path`/secrets/${name}`, { value });

/** Without `name` it asks for one, and warns if that is among `taken`. */
export function SecretDialog({
  name: given,
  taken = [],
  onClose,
}: {
  name?: string;
  taken?: Secret[];
  onClose: () => void;
}) {
  const [name, setName] = useState(given ?? '');
  const [value, setValue] = useState('');
  const [hasLines, setHasLines] = useState(false);
  const field = {
    label: 'Value',
    required: true,
    value,
    onChange: setValue,
    hint: 'It is stored encrypted, and never shown again.',
  };
  return (
    <FormDialog
      title={given ? `Set ${given}` : 'New secret'}
      submit="Save"
      done={`The secret ${name} is set.`}
      action={() => setSecret(name.trim(), value)}
      onClose={onClose}
    >
      {!given && (
        <TextField label="Name" required placeholder="shop-db" value={name} onChange={setName} />
      )}
      {taken.some((secret) => secret.name === name.trim()) && (
        <Notice tone="warn">There is a secret of this name. Saving replaces its value.</Notice>
      )}
      {hasLines ? (
        <TextArea mono autocomplete="off" {...field} />
      ) : (
        <TextField type="password" autocomplete="new-password" {...field} />
      )}
      <Checkbox
        label="It has several lines, as a key file does"
        checked={hasLines}
        onChange={setHasLines}
      />
    </FormDialog>
  );
}

export function Secrets() {
  const secrets = useList<Secret>('/secrets');
  return (
    <Card
      flush
      title="Secrets"
      subtitle="Passwords and keys that jobs use by name. They are masked in logs."
      actions={
        <Opener
          variant="primary"
          icon="plus"
          dialog={(onClose) => <SecretDialog taken={secrets.data} onClose={onClose} />}
        >
          New secret
        </Opener>
      }
    >
      <Loaded of={secrets}>
        {(rows) => (
          <Table
            label="Secrets"
            rows={rows}
            rowKey={({ name }) => name}
            empty={
              <Empty icon="key" title="No secrets yet">
                Keep a password here, and no job needs to have it in its text.
              </Empty>
            }
            columns={[
              { title: 'Name', cell: ({ name }) => <span class="name">{name}</span> },
              { title: 'Set', cell: ({ set_at }) => <Time at={set_at} /> },
              { title: 'By', cell: ({ set_by }) => set_by },
              actionsColumn<Secret>(({ name }) => (
                <>
                  <Opener
                    small
                    label={`Replace ${name}`}
                    dialog={(onClose) => <SecretDialog {...{ name, onClose }} />}
                  >
                    Replace
                  </Opener>
                  <RemoveButton name={name} path={path`/secrets/${name}`}>
                    Its value is lost. Jobs and connections that use it fail until it is set again.
                  </RemoveButton>
                </>
              )),
            ]}
          />
        )}
      </Loaded>
    </Card>
  );
}
