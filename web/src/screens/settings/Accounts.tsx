import { useState } from 'preact/hooks';
import { api, path, useMe, type Role, type Timestamp } from '../../api';
import {
  ActionButton,
  Ago,
  Badge,
  Card,
  FormDialog,
  Loaded,
  Notice,
  Opener,
  Select,
  Table,
  TextField,
  Time,
} from '../../ui';
import { actionsColumn, RemoveButton, ShownOnce, Snippet, useList } from './parts';
import { roleOptions, ROLES } from './roles';
import { Sessions } from './Sessions';

interface User {
  email: string;
  role: Role;
  has_password: boolean;
  last_login_at: Timestamp | null;
}

interface LoginLink {
  email: string;
  url: string;
  expires_at: Timestamp;
}

function RoleField({ role, onChange }: { role: Role; onChange: (role: Role) => void }) {
  return (
    <Select
      label="Role"
      hint={ROLES[role].may}
      options={roleOptions('viewer', 'operator', 'admin')}
      value={role}
      onChange={onChange}
    />
  );
}

function NewAccount({
  onAdded,
  onClose,
}: {
  onAdded: (email: string) => Promise<void>;
  onClose: () => void;
}) {
  const [email, setEmail] = useState('');
  const [role, setRole] = useState<Role>('viewer');
  const add = () => api.post<User>('/users', { email, role }).then((user) => onAdded(user.email));
  return (
    <FormDialog title="New account" submit="Add" action={add} onClose={onClose}>
      <TextField
        label="E-mail address"
        inputMode="email"
        required
        hint="You get a link to pass on, with which they choose a password."
        value={email}
        onChange={setEmail}
      />
      <RoleField role={role} onChange={setRole} />
    </FormDialog>
  );
}

function ChangeRole({ user, onClose }: { user: User; onClose: () => void }) {
  const [role, setRole] = useState(user.role);
  const isMe = useMe().name === user.email;
  return (
    <FormDialog
      title={`Role of ${user.email}`}
      submit="Save"
      action={() => api.put(path`/users/${user.email}/role`, { role })}
      onClose={onClose}
    >
      <RoleField role={role} onChange={setRole} />
      {role !== user.role && (
        <Notice tone={isMe ? 'warn' : 'quiet'}>
          {isMe
            ? 'You will be logged out, and cannot undo this yourself.'
            : 'They will have to log in again.'}
        </Notice>
      )}
    </FormDialog>
  );
}

export function Accounts() {
  const users = useList<User>('/users');
  const me = useMe();
  const [link, setLink] = useState<LoginLink>();
  const makeLink = async (email: string) => setLink(await api.post<LoginLink>('/links', { email }));
  const actions = (user: User) => (
    <>
      <Opener
        small
        label={`Change role of ${user.email}`}
        dialog={(onClose) => <ChangeRole {...{ user, onClose }} />}
      >
        Change role
      </Opener>
      <ActionButton
        small
        label={`Login link for ${user.email}`}
        action={() => makeLink(user.email)}
      >
        Login link
      </ActionButton>
      <RemoveButton name={user.email} path={path`/users/${user.email}`}>
        The account is logged out everywhere. The jobs and tokens that it made stay.
      </RemoveButton>
    </>
  );
  return (
    <>
      <Card
        flush
        title="Accounts"
        subtitle="A login link lets someone in once, and lets them choose a new password."
        actions={
          <Opener
            variant="primary"
            icon="plus"
            dialog={(onClose) => <NewAccount onAdded={makeLink} onClose={onClose} />}
          >
            New account
          </Opener>
        }
      >
        <Loaded of={users}>
          {(rows) => (
            <Table
              label="Accounts"
              rows={rows}
              rowKey={({ email }) => email}
              columns={[
                {
                  title: 'Address',
                  cell: ({ email, has_password }) => (
                    <div class="row">
                      <span class="name">{email}</span>
                      {email === me.name && <Badge>You</Badge>}
                      {!has_password && <Badge icon="key">No password yet</Badge>}
                    </div>
                  ),
                },
                { title: 'Role', cell: ({ role }) => ROLES[role].label },
                { title: 'Last login', cell: ({ last_login_at }) => <Ago at={last_login_at} /> },
                { ...actionsColumn(actions), phone: 'full' },
              ]}
            />
          )}
        </Loaded>
      </Card>
      <Sessions />
      {link && (
        <ShownOnce title={`Login link for ${link.email}`} onClose={() => setLink(undefined)}>
          <p>
            Whoever opens it is logged in to this account, so pass it on privately. It works once,
            and expires <Time at={link.expires_at} />.
          </p>
          <Snippet title="Link" text={link.url} />
        </ShownOnce>
      )}
    </>
  );
}
