import { Fragment } from 'preact';
import { useEffect, useErrorBoundary } from 'preact/hooks';
import { useCan } from '../api';
import { refreshSession, session } from '../api/session';
import { match, place } from '../lib/router';
import { useStore } from '../lib/store';
import { Login } from '../screens/login';
import { Button, Empty, ErrorState, LinkButton, Loading, Screen, Toasts } from '../ui';
import { Layout } from './Layout';
import { ROUTES, type Route } from './routes';

function DeadEnd({ title, children }: { title: string; children: string }) {
  return (
    <Screen title={title}>
      <Empty
        icon="question"
        title={children}
        actions={<LinkButton to="/">Go to the overview</LinkButton>}
      />
    </Screen>
  );
}

function Routed({ route, path }: { route: Route; path: string }) {
  const isAllowed = useCan(route.role ?? 'viewer');
  const [fault] = useErrorBoundary((error) => reportError(error)) as [unknown, unknown];
  if (!isAllowed)
    return <DeadEnd title="Not allowed">Only an administrator can open this page.</DeadEnd>;
  if (!fault) return <>{route.show(...(match(route.pattern, path) ?? []))}</>;
  return (
    <Screen title="Something went wrong">
      <Empty
        icon="warning"
        tone="bad"
        title="This page could not be shown"
        actions={<Button onClick={() => location.reload()}>Reload</Button>}
      >
        Your jobs are not affected.
      </Empty>
    </Screen>
  );
}

function Content() {
  const current = useStore(session);
  const { path, hash } = useStore(place);
  if (path === '/login' || current.state === 'out') {
    const code = path === '/login' ? hash : '';
    return <Login key={code} code={code} />;
  }
  if (current.state === 'unreachable')
    return (
      <main>
        <ErrorState error={current.error} retry={() => void refreshSession()} />
      </main>
    );
  if (current.state === 'unknown') return <Loading />;
  const route = ROUTES.find(({ pattern }) => match(pattern, path));
  return (
    <Layout section={route?.section}>
      <Fragment key={path}>
        {route ? (
          <Routed route={route} path={path} />
        ) : (
          <DeadEnd title="Not found">There is no page at this address.</DeadEnd>
        )}
      </Fragment>
    </Layout>
  );
}

export function App() {
  useEffect(() => {
    if (place.value.path !== '/login') void refreshSession();
    return place.subscribe(
      ({ path }) =>
        void (path !== '/login' && session.value.state === 'unknown' && refreshSession()),
    );
  }, []);
  return (
    <>
      <Content />
      <Toasts />
    </>
  );
}
