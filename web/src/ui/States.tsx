import './states.css';

import type { ComponentChildren } from 'preact';
import type { ApiError, Resource } from '../api';
import { sentence } from '../lib/format';
import type { Tone } from './Badge';
import { Button } from './Button';
import { Icon, type IconName } from './Icon';

const TONE_ICONS: Record<Tone, IconName> = {
  good: 'success',
  bad: 'failure',
  warn: 'warning',
  busy: 'info',
  quiet: 'info',
};

interface NoticeProps {
  tone?: Tone;
  icon?: IconName;
  title?: ComponentChildren;
  actions?: ComponentChildren;
  children?: ComponentChildren;
}

/** Something to know, in the flow of the page. */
export function Notice({ tone = 'quiet', icon, title, actions, children }: NoticeProps) {
  return (
    <div class={`notice tone-${tone}`} role={tone === 'bad' ? 'alert' : undefined}>
      <Icon name={icon ?? TONE_ICONS[tone]} />
      <div class="notice-text">
        {title && (
          <p>
            <strong>{title}</strong>
          </p>
        )}
        {children}
      </div>
      {actions && <div class="row">{actions}</div>}
    </div>
  );
}

/** Says why there is nothing, and what to do about it. */
export function Empty({
  icon = 'search',
  tone = 'quiet',
  title,
  actions,
  children,
}: NoticeProps & { title: string }) {
  return (
    <div class={`empty tone-${tone}`}>
      <span class="empty-icon">
        <Icon name={icon} />
      </span>
      <p class="empty-title">{title}</p>
      {children && <p class="muted">{children}</p>}
      {actions && <div class="row">{actions}</div>}
    </div>
  );
}

const ERROR_TITLES: Record<string, string> = {
  not_found: 'Not found',
  forbidden: 'This is not open to your account',
};

export function ErrorState({ error, retry }: { error: ApiError; retry?: () => void }) {
  return (
    <div role="alert">
      <Empty
        icon="warning"
        tone="bad"
        title={ERROR_TITLES[error.code] ?? 'This could not be loaded'}
        actions={
          retry &&
          error.isOutage && (
            <Button icon="retry" onClick={retry}>
              Try again
            </Button>
          )
        }
      >
        {sentence(error.message)}
      </Empty>
    </div>
  );
}

/** It shows only after a moment, so that a quick answer does not flicker. */
export const Loading = () => (
  <div class="loading" aria-busy="true">
    <Icon name="spinner" /> Loading
  </div>
);

/** The data of `useApi` once it is there, and until then the loading or the error state. */
export function Loaded<T>({
  of,
  children,
}: {
  of: Resource<T>;
  children: (data: T) => ComponentChildren;
}) {
  if (of.data !== undefined) return <>{children(of.data)}</>;
  return of.error ? <ErrorState error={of.error} retry={of.reload} /> : <Loading />;
}
