import './screen.css';

import type { ComponentChildren } from 'preact';
import { useEffect, useId } from 'preact/hooks';
import { Icon } from './Icon';
import { Link } from './Link';

interface ScreenProps {
  title: string;
  /** Stands beside the title, as a badge does. */
  badge?: ComponentChildren;
  subtitle?: ComponentChildren;
  back?: { to: string; label: string };
  actions?: ComponentChildren;
  children?: ComponentChildren;
}

/** A screen's heading and its tab's title, with the children one under another. */
export function Screen({ title, badge, subtitle, back, actions, children }: ScreenProps) {
  useEffect(() => {
    document.title = `${title} · Duly`;
  }, [title]);
  return (
    <div class="screen">
      <header class="screen-header">
        <div class="screen-heading">
          {back && (
            <Link class="screen-back" to={back.to}>
              <Icon name="left" />
              {back.label}
            </Link>
          )}
          <div class="row">
            <h1>{title}</h1>
            {badge}
          </div>
          {subtitle && <div class="muted">{subtitle}</div>}
        </div>
        {actions && <div class="row">{actions}</div>}
      </header>
      {children}
    </div>
  );
}

interface CardProps {
  title?: ComponentChildren;
  subtitle?: ComponentChildren;
  actions?: ComponentChildren;
  /** Lets a table or a list reach the edges. */
  flush?: boolean;
  children?: ComponentChildren;
}

export function Card({ title, subtitle, actions, flush, children }: CardProps) {
  const id = useId();
  return (
    <section class="card" aria-labelledby={title ? id : undefined}>
      {title && (
        <header class="card-header">
          <div class="card-heading">
            <h2 id={id}>{title}</h2>
            {subtitle && <p class="muted small">{subtitle}</p>}
          </div>
          {actions && <div class="row">{actions}</div>}
        </header>
      )}
      <div class={flush ? 'card-flush' : 'card-body stack'}>{children}</div>
    </section>
  );
}

/** Named values in a grid. Those that are null, undefined or false are left out. */
export function Facts({ facts }: { facts: Record<string, ComponentChildren> }) {
  return (
    <dl class="facts">
      {Object.entries(facts)
        .filter(([, value]) => value != null && value !== false)
        .map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}

interface TabsProps {
  label: string;
  tabs: readonly { to: string; label: ComponentChildren }[];
  current: string;
}

/** Parts of a screen that each have an address. For a choice without one, see Segmented. */
export function Tabs({ label, tabs, current }: TabsProps) {
  return (
    <nav class="tabs" aria-label={label}>
      {tabs.map(({ to, label }) => (
        <Link key={to} to={to} aria-current={to === current ? 'page' : undefined}>
          {label}
        </Link>
      ))}
    </nav>
  );
}
