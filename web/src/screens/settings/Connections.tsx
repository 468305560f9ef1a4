import { useState } from 'preact/hooks';
import { api, path } from '../../api';
import { sentence } from '../../lib/format';
import { ActionButton, Notice, Select, TextField, toast } from '../../ui';
import { Declarations, type FieldsProps, type Kind } from './Declarations';
import { useList } from './parts';
import { setSecret, type Secret } from './Secrets';

interface Connection {
  url: string;
  password?: string | { secret: string };
}

interface Trial {
  connected: boolean;
  server: string | null;
  error: string | null;
}

/** No secret can have this name. */
const TYPED = '(typed)';

const test = (name: string, value?: Connection) =>
  api.ask<Trial>(path`/connections/${name}/test`, { value });

const words = ({ connected, server, error }: Trial) =>
  connected ? `Connected to ${server}.` : sentence(error ?? '');

const tidy = ({ url, password }: Connection): Connection => ({
  url: url.trim(),
  password: password === '' ? undefined : password,
});

/** A typed password becomes a secret, under a name that none has. */
async function sealPassword(name: string, { url, password }: Connection): Promise<Connection> {
  const { valid } = await api.ask<{ valid: boolean }>('/declarations/connections/check', {
    name,
    value: { url, password },
  });
  if (typeof password !== 'string' || !valid) return { url, password };
  const taken = new Set((await api.get<Secret[]>('/secrets')).map((secret) => secret.name));
  let secret = `${name}.password`;
  for (let number = 2; taken.has(secret); number++) secret = `${name}.password-${number}`;
  await setSecret(secret, password);
  return { url, password: { secret } };
}

function PasswordFields({ value: { password }, onChange, errorAt }: FieldsProps<Connection>) {
  const names = useList<Secret>('/secrets').data?.map(({ name }) => name) ?? [];
  const secret = typeof password === 'object' ? password.secret : undefined;
  const secrets = [...new Set(secret ? [secret, ...names] : names)].map((name) => ({
    value: name,
    label: `The secret ${name}`,
  }));
  return (
    <>
      <Select
        label="Log in with"
        error={errorAt(/^\/password/)}
        options={[
          { value: '', label: 'No password' },
          { value: TYPED, label: 'A password that I type' },
          ...secrets,
        ]}
        value={secret ?? (password === undefined ? '' : TYPED)}
        onChange={(choice) =>
          onChange({ password: choice === TYPED ? '' : choice ? { secret: choice } : undefined })
        }
      />
      {typeof password === 'string' && (
        <TextField
          label="Password"
          type="password"
          autocomplete="new-password"
          required
          hint="It is stored encrypted, as a new secret."
          value={password}
          onChange={(typed) => onChange({ password: typed })}
        />
      )}
    </>
  );
}

function Fields(props: FieldsProps<Connection>) {
  const { name, value, onChange, errorAt } = props;
  const [last, setLast] = useState<{ value: Connection; trial: Trial }>();
  const trial = last?.value === value ? last.trial : undefined;
  return (
    <>
      <TextField
        mono
        label="Address"
        required
        placeholder="postgresql://user@localhost/shop"
        hint="A postgresql:// or mysql:// URL, or the full path of a SQLite file."
        error={value.url && errorAt(/^\/url/)}
        value={value.url}
        onChange={(url) => onChange({ url })}
      />
      <PasswordFields {...props} />
      <div class="row">
        <ActionButton
          icon="flask"
          disabled={!value.url}
          action={async () => setLast({ value, trial: await test(name || 'new', tidy(value)) })}
        >
          Test the connection
        </ActionButton>
      </div>
      {trial && (
        <div role="status">
          <Notice tone={trial.connected ? 'good' : 'bad'}>{words(trial)}</Notice>
        </div>
      )}
    </>
  );
}

function passwordWords({ password }: Connection) {
  if (typeof password === 'object') return `The secret ${password.secret}`;
  return password ? 'Stored as plain text' : <span class="muted">–</span>;
}

const CONNECTIONS: Kind<Connection> = {
  key: 'connections',
  noun: 'connection',
  title: 'Connections',
  icon: 'database',
  about: 'The databases that SQL jobs, exports, imports and backups work on.',
  example: 'shop',
  blank: { url: '' },
  columns: [
    {
      title: 'Address',
      phone: 'full',
      cell: ({ masked_url }) => <span class="mono settings-wraps">{masked_url}</span>,
    },
    { title: 'Password', cell: ({ value }) => passwordWords(value) },
  ],
  Fields,
  tidy,
  prepare: sealPassword,
  rowAction: ({ name }) => (
    <ActionButton
      small
      label={`Test ${name}`}
      action={() =>
        test(name).then((trial) =>
          toast(`${name}: ${words(trial)}`, trial.connected ? 'good' : 'bad'),
        )
      }
    >
      Test
    </ActionButton>
  ),
};

export const Connections = () => <Declarations kind={CONNECTIONS} />;
