import './layout.css';

import type { ComponentChildren } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { useMe } from '../api';
import { followEvents } from '../api/events';
import { roleAllows } from '../api/session';
import { place } from '../lib/router';
import { useStore } from '../lib/store';
import { Dialog, Icon, Link } from '../ui';
import { Logo } from './Logo';
import { Preferences } from './Preferences';
import { SECTIONS, type Section } from './routes';
import { Shortcuts } from './Shortcuts';
import { StaleBanner } from './StaleBanner';

/** The others are under "More". */
const SECTIONS_ON_A_PHONE = 4;

function Links({ sections, current }: { sections: Section[]; current?: string }) {
  return (
    <>
      {sections.map(({ to, label, icon }) => (
        <Link key={to} to={to} class="nav-link" aria-current={to === current ? 'page' : undefined}>
          <Icon name={icon} />
          {label}
        </Link>
      ))}
    </>
  );
}

function BottomBar({ sections, current }: { sections: Section[]; current?: string }) {
  const [isOpen, setOpen] = useState(false);
  useEffect(() => place.subscribe(() => setOpen(false)), []);
  const inBar = sections.slice(0, SECTIONS_ON_A_PHONE);
  const isUnderMore = current !== undefined && !inBar.some(({ to }) => to === current);
  return (
    <>
      <nav class="bottom-bar phone-only" aria-label="Main">
        <Links sections={inBar} current={current} />
        <button
          type="button"
          class="nav-link"
          aria-current={isUnderMore || undefined}
          onClick={() => setOpen(true)}
        >
          <Icon name="menu" />
          More
        </button>
      </nav>
      {isOpen && (
        <Dialog title="More" onClose={() => setOpen(false)}>
          <div class="nav-list">
            <Links sections={sections.slice(SECTIONS_ON_A_PHONE)} current={current} />
          </div>
          <Preferences />
        </Dialog>
      )}
    </>
  );
}

export function Layout({ section, children }: { section?: string; children: ComponentChildren }) {
  const { role } = useMe();
  const sections = SECTIONS.filter((each) => roleAllows(role, each.role ?? 'viewer'));
  const main = useRef<HTMLElement>(null);
  const { path } = useStore(place);
  useEffect(followEvents, []);
  // The keyboard and screen readers go on from the new screen, unless it has taken the focus.
  // In a frame, the page around it keeps its own.
  useEffect(() => {
    if (document.hasFocus() && !main.current?.contains(document.activeElement))
      main.current?.focus({ preventScroll: true });
  }, [path]);
  return (
    <div class="layout">
      <aside class="sidebar wide-only">
        <Link to="/" class="sidebar-home">
          <Logo />
        </Link>
        <nav class="nav-list" aria-label="Main">
          <Links sections={sections} current={section} />
        </nav>
        <Preferences />
      </aside>
      <main ref={main} tabIndex={-1}>
        <StaleBanner />
        {children}
      </main>
      <BottomBar sections={sections} current={section} />
      <Shortcuts sections={sections} />
    </div>
  );
}
