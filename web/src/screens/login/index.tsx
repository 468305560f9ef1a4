import './login.css';

import type { ComponentChildren } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { api, asApiError, type ApiError } from '../../api';
import { refreshSession, session } from '../../api/session';
import { Logo } from '../../app/Logo';
import { sentence } from '../../lib/format';
import { navigate, place } from '../../lib/router';
import { Card, Form, LinkButton, Loading, Notice, Screen, TextField } from '../../ui';

interface OneTimeLink {
  email: string | null;
  makes_admin: boolean;
  has_password: boolean;
}

const NO_COOKIE = 'the browser did not keep the session: allow cookies for this site';
const NO_COOKIE_IN_FRAME =
  "the browser did not keep the session: in another site's frame, Duly needs HTTPS";

/** Whoever came for another page stays on it. */
async function enter(path: string, credentials: object) {
  await api.ask(path, credentials);
  await refreshSession();
  if (session.value.state !== 'in')
    throw new Error(window === top ? NO_COOKIE : NO_COOKIE_IN_FRAME);
  if (place.value.path === '/login') navigate('/', { replace: true });
}

function Panel({
  title,
  subtitle,
  children,
}: {
  title: string;
  subtitle?: string;
  children: ComponentChildren;
}) {
  return (
    <Card>
      <Screen title={title} subtitle={subtitle}>
        {children}
      </Screen>
    </Card>
  );
}

function WithPassword() {
  const [name, setName] = useState('');
  const [password, setPassword] = useState('');
  return (
    <>
      <Panel title="Log in">
        <Form submit="Log in" action={() => enter('/login', { name, password })}>
          <TextField
            label="E-mail address"
            inputMode="email"
            autocomplete="username"
            required
            value={name}
            onChange={setName}
          />
          <TextField
            label="Password"
            type="password"
            autocomplete="current-password"
            required
            value={password}
            onChange={setPassword}
          />
        </Form>
      </Panel>
      <p class="login-help muted small">
        No account yet, or no password? Ask an administrator for a link, or run{' '}
        <code class="nowrap">duly login</code> on the server.
      </p>
    </>
  );
}

/** The button spends the link. Loading the page does not, since mail scanners do that too. */
function Redeem({ code, link }: { code: string; link: OneTimeLink }) {
  const [email, setEmail] = useState(link.email ?? '');
  const [password, setPassword] = useState('');
  const redeem = () =>
    enter('/links/redeem', { code, email: link.email ? null : email, password: password || null });
  return (
    <Panel
      title={link.makes_admin ? 'Welcome to Duly' : 'Log in'}
      subtitle={
        link.makes_admin ? 'Create the first account. It will be the administrator.' : undefined
      }
    >
      <Form submit={link.makes_admin ? 'Create account' : 'Log in'} action={redeem}>
        <TextField
          label="E-mail address"
          inputMode="email"
          autocomplete="username"
          required
          readOnly={Boolean(link.email)}
          value={email}
          onChange={setEmail}
        />
        <TextField
          label={link.has_password ? 'New password' : 'Choose a password'}
          hint={
            link.has_password
              ? 'Leave it empty to keep the one you have.'
              : 'At least 10 characters.'
          }
          type="password"
          autocomplete="new-password"
          required={!link.has_password}
          value={password}
          onChange={setPassword}
        />
      </Form>
    </Panel>
  );
}

function WithLink({ code }: { code: string }) {
  const [link, setLink] = useState<OneTimeLink>();
  const [error, setError] = useState<ApiError>();
  useEffect(() => {
    api
      .ask<OneTimeLink>('/links/check', { code })
      .then(setLink, (thrown) => setError(asApiError(thrown)));
  }, [code]);
  if (link) return <Redeem code={code} link={link} />;
  if (!error) return <Loading />;
  return (
    <Panel title="This link does not work">
      <Notice tone="bad">{sentence(error.message)}</Notice>
      <LinkButton to="/">Go on without it</LinkButton>
    </Panel>
  );
}

/** `code` is what follows # in a one-time link. */
export function Login({ code }: { code: string }) {
  return (
    <main class="login">
      <Logo />
      {code ? <WithLink code={code} /> : <WithPassword />}
    </main>
  );
}
