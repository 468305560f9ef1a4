import { useState } from 'preact/hooks';
import { api, path, type Timestamp } from '../../api';
import {
  Ago,
  Badge,
  Card,
  Dialog,
  Empty,
  Form,
  Loaded,
  Notice,
  Opener,
  Select,
  Table,
  TextField,
  Time,
} from '../../ui';
import { actionsColumn, RemoveButton, ShownOnce, Snippet, useList } from './parts';
import { roleOptions, ROLES, type TokenRole } from './roles';

export interface Token {
  name: string;
  role: TokenRole;
  handlers: string[] | null;
  creator: string;
  last_used_at: Timestamp | null;
  expires_at: Timestamp | null;
  expired: boolean;
}

export interface TriggerTexts {
  enabled: boolean;
  url: string;
  pixel_url: string;
  pixel_enabled: boolean;
  last_tick_at: Timestamp | null;
  snippets: { name: string; title: string; text: string }[];
}

type NewToken = Token & { token: string; triggers?: TriggerTexts };

const LIVES = [
  { value: '30d', label: 'In 30 days' },
  { value: '90d', label: 'In 90 days' },
  { value: '365d', label: 'In a year' },
  { value: 'never', label: 'Never' },
];

function Secret({
  token: { name, token, triggers },
  onClose,
}: {
  token: NewToken;
  onClose: () => void;
}) {
  return (
    <ShownOnce
      title={`${triggers ? 'Trigger' : 'Token'} ${name}`}
      wide={Boolean(triggers)}
      onClose={onClose}
    >
      <Notice tone="warn">Copy it now. It is not shown again.</Notice>
      {triggers ? (
        <Snippet title="Secret URL" text={triggers.url} />
      ) : (
        <Snippet title="Token" text={token} />
      )}
      {triggers?.snippets
        .filter(({ text }) => text.includes(token))
        .map(({ title, text }) => (
          <Snippet key={title} {...{ title, text }} />
        ))}
    </ShownOnce>
  );
}

function TokenDialog({
  noun,
  only,
  onClose,
}: {
  noun: string;
  only?: TokenRole;
  onClose: () => void;
}) {
  const [name, setName] = useState('');
  const [role, setRole] = useState(only ?? 'viewer');
  const [expires, setExpires] = useState('never');
  const [names, setNames] = useState('');
  const handlers = role === 'worker' && names.trim() ? names.trim().split(/\s*,\s*/) : undefined;
  const [made, setMade] = useState<NewToken>();
  if (made) return <Secret token={made} onClose={onClose} />;
  return (
    <Dialog title={`New ${noun}`} onClose={onClose}>
      <Form
        submit="Create"
        onCancel={onClose}
        action={async () =>
          setMade(
            await api.post<NewToken>('/tokens', { name: name.trim(), role, expires, handlers }),
          )
        }
      >
        <TextField
          label="Name"
          required
          hint="Who will use it, such as “deploy” or “shop-pages”."
          value={name}
          onChange={setName}
        />
        {!only && (
          <Select
            label="Role"
            hint={ROLES[role].may}
            options={roleOptions('viewer', 'operator', 'admin', 'worker', 'tick')}
            value={role}
            onChange={setRole}
          />
        )}
        {role === 'worker' && (
          <TextField
            label="Handlers"
            mono
            hint="The only names that it may offer, such as “export-*, clean-up”. Without any, it can get every handler job’s arguments and password."
            value={names}
            onChange={setNames}
          />
        )}
        <Select label="Expires" options={LIVES} value={expires} onChange={setExpires} />
      </Form>
    </Dialog>
  );
}

function Expiry({ token }: { token: Token }) {
  if (token.expired)
    return (
      <Badge tone="warn" icon="timeout">
        Expired
      </Badge>
    );
  return token.expires_at ? <Time at={token.expires_at} /> : <span class="muted">Never</span>;
}

interface TokenListProps {
  title: string;
  about: string;
  noun: string;
  only?: TokenRole;
  whenEmpty: string;
}

export function TokenList({ title, about, noun, only, whenEmpty }: TokenListProps) {
  const tokens = useList<Token>('/tokens');
  return (
    <Card
      flush
      title={title}
      subtitle={about}
      actions={
        <Opener
          variant="primary"
          icon="plus"
          dialog={(onClose) => <TokenDialog {...{ noun, only, onClose }} />}
        >
          New {noun}
        </Opener>
      }
    >
      <Loaded of={tokens}>
        {(rows) => (
          <Table
            label={title}
            rows={rows.filter(({ role }) => !only || role === only)}
            rowKey={({ name }) => name}
            empty={
              <Empty icon="key" title={`No ${noun}s yet`}>
                {whenEmpty}
              </Empty>
            }
            columns={[
              { title: 'Name', cell: ({ name }) => <span class="name">{name}</span> },
              !only && {
                title: 'Role',
                cell: ({ role, handlers }) =>
                  ROLES[role].label + (handlers ? ` for ${handlers.join(', ')}` : ''),
              },
              { title: 'Made by', cell: ({ creator }) => creator },
              { title: 'Last used', cell: ({ last_used_at }) => <Ago at={last_used_at} /> },
              { title: 'Expires', cell: (token) => <Expiry token={token} /> },
              actionsColumn<Token>(({ name }) => (
                <RemoveButton verb="Revoke" name={name} path={path`/tokens/${name}`}>
                  Whatever uses it is refused from now on.
                </RemoveButton>
              )),
            ]}
          />
        )}
      </Loaded>
    </Card>
  );
}

export const Tokens = () => (
  <TokenList
    title="Tokens"
    noun="token"
    about="With a token, a program can use the API."
    whenEmpty="Make one for each script or service, with the least role that it needs."
  />
);
