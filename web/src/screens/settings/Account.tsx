import { useState } from 'preact/hooks';
import { api, useMe } from '../../api';
import { logOut } from '../../api/session';
import { ActionButton, Form, Screen, TextField } from '../../ui';
import { Panel } from './Panel';
import { ROLES } from './roles';

function PasswordForm({ name }: { name: string }) {
  const [password, setPassword] = useState('');
  const [newPassword, setNewPassword] = useState('');
  async function change() {
    await api.ask('/login', { name, password, new_password: newPassword });
    setPassword('');
    setNewPassword('');
  }
  return (
    <Form submit="Change password" done="Your password is changed." action={change}>
      <input hidden readOnly autocomplete="username" value={name} />
      <TextField
        label="Present password"
        type="password"
        autocomplete="current-password"
        required
        hint="If you have none or have forgotten it, a login link from an administrator lets you set one."
        value={password}
        onChange={setPassword}
      />
      <TextField
        label="New password"
        type="password"
        autocomplete="new-password"
        required
        hint="At least 10 characters."
        value={newPassword}
        onChange={setNewPassword}
      />
    </Form>
  );
}

export function Account() {
  const { name, role } = useMe();
  return (
    <Screen
      title="Your account"
      subtitle={name}
      actions={
        <ActionButton icon="logout" action={logOut}>
          Log out
        </ActionButton>
      }
    >
      <Panel title="Role" about="An administrator can change it.">
        <div>
          <strong>{ROLES[role].label}</strong>
          <p class="muted">{ROLES[role].may}</p>
        </div>
      </Panel>
      <Panel title="Password" about="Changing it logs you out of every other browser.">
        <PasswordForm name={name} />
      </Panel>
    </Screen>
  );
}
