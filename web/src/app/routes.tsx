import type { ComponentChildren } from 'preact';
import type { Role } from '../api';
import { EditJob, ImportCrontab, NewJob, TryJob } from '../screens/editor';
import { History } from '../screens/history';
import { JobScreen } from '../screens/job';
import { Jobs } from '../screens/jobs';
import { Overview } from '../screens/overview';
import { Nodes, Queue } from '../screens/queue';
import { RunScreen } from '../screens/run';
import { Account, Settings } from '../screens/settings';
import { Timeline } from '../screens/timeline';
import type { IconName } from '../ui';

export interface Route {
  /** Each `*` is one segment, and one argument of `show`. */
  pattern: string;
  /** The entry of the navigation that it belongs to. */
  section: string;
  role?: Role;
  show: (...segments: string[]) => ComponentChildren;
}

/** The server gives the page for the first segments that src/http/pages.c lists. */
export const ROUTES: Route[] = [
  { pattern: '/', section: '/', show: () => <Overview /> },
  { pattern: '/jobs', section: '/jobs', show: () => <Jobs /> },
  { pattern: '/jobs/*', section: '/jobs', show: (name) => <JobScreen name={name} /> },
  {
    pattern: '/jobs/*/edit',
    section: '/jobs',
    role: 'admin',
    show: (name) => <EditJob name={name} />,
  },
  {
    pattern: '/jobs/*/try',
    section: '/jobs',
    role: 'admin',
    show: (name) => <TryJob name={name} />,
  },
  { pattern: '/new', section: '/jobs', role: 'admin', show: () => <NewJob /> },
  { pattern: '/import', section: '/jobs', role: 'admin', show: () => <ImportCrontab /> },
  { pattern: '/runs', section: '/runs', show: () => <History /> },
  { pattern: '/runs/*', section: '/runs', show: (id) => <RunScreen id={id} /> },
  { pattern: '/timeline', section: '/timeline', show: () => <Timeline /> },
  { pattern: '/queue', section: '/queue', show: () => <Queue /> },
  { pattern: '/nodes', section: '/nodes', show: () => <Nodes /> },
  {
    pattern: '/settings',
    section: '/settings',
    role: 'admin',
    show: () => <Settings section="" />,
  },
  {
    pattern: '/settings/*',
    section: '/settings',
    role: 'admin',
    show: (section) => <Settings section={section} />,
  },
  { pattern: '/account', section: '/account', show: () => <Account /> },
];

export interface Section {
  to: string;
  label: string;
  icon: IconName;
  /** Typed after "g", it goes there. */
  key: string;
  role?: Role;
}

export const SECTIONS: Section[] = [
  { to: '/', label: 'Overview', icon: 'overview', key: 'o' },
  { to: '/jobs', label: 'Jobs', icon: 'jobs', key: 'j' },
  { to: '/runs', label: 'History', icon: 'history', key: 'h' },
  { to: '/timeline', label: 'Timeline', icon: 'timeline', key: 't' },
  { to: '/queue', label: 'Queue', icon: 'queue', key: 'q' },
  { to: '/nodes', label: 'Nodes', icon: 'nodes', key: 'n' },
  { to: '/settings', label: 'Settings', icon: 'settings', key: 's', role: 'admin' },
];
