import './badge.css';

import type { ComponentChildren } from 'preact';
import type { JobKind, Run, RunState } from '../api';
import { formatNumber } from '../lib/format';
import { Icon, type IconName } from './Icon';

export type Tone = 'good' | 'bad' | 'warn' | 'busy' | 'quiet';

export const RUN_STATES: Record<RunState, { word: string; tone: Tone; icon: IconName }> = {
  queued: { word: 'Queued', tone: 'quiet', icon: 'clock' },
  running: { word: 'Running', tone: 'busy', icon: 'spinner' },
  needs_confirmation: { word: 'Needs confirmation', tone: 'warn', icon: 'question' },
  succeeded: { word: 'Succeeded', tone: 'good', icon: 'success' },
  finished_with_errors: { word: 'Finished with errors', tone: 'warn', icon: 'warning' },
  failed: { word: 'Failed', tone: 'bad', icon: 'failure' },
  timed_out: { word: 'Timed out', tone: 'bad', icon: 'timeout' },
  cancelled: { word: 'Cancelled', tone: 'quiet', icon: 'cancelled' },
  skipped: { word: 'Skipped', tone: 'quiet', icon: 'skip' },
  missed: { word: 'Missed', tone: 'warn', icon: 'missed' },
};

export const JOB_KINDS: Record<JobKind, { word: string; icon: IconName }> = {
  command: { word: 'Command', icon: 'terminal' },
  http: { word: 'Web request', icon: 'globe' },
  sql: { word: 'SQL', icon: 'database' },
  export: { word: 'Export', icon: 'upload' },
  import: { word: 'Import', icon: 'download' },
  mail: { word: 'Mail', icon: 'mail' },
  backup: { word: 'Backup', icon: 'archive' },
  handler: { word: 'Handler', icon: 'code' },
  ping: { word: 'Ping', icon: 'pulse' },
};

export function Badge({
  tone = 'quiet',
  icon,
  children,
}: {
  tone?: Tone;
  icon?: IconName;
  children: ComponentChildren;
}) {
  return (
    <span class={`badge tone-${tone}`}>
      {icon && <Icon name={icon} />}
      {children}
    </span>
  );
}

export function StateBadge({ state }: { state: RunState }) {
  const { word, tone, icon } = RUN_STATES[state];
  return (
    <Badge tone={tone} icon={icon}>
      {word}
    </Badge>
  );
}

export const Tag = ({ children }: { children: ComponentChildren }) => (
  <span class="tag">{children}</span>
);

/** A bar and its figures. Without a total there are only the figures. */
export function Progress({ progress }: Pick<Run, 'progress'>) {
  if (!progress) return null;
  const { done, total } = progress;
  return (
    <span class="progress">
      {total !== null && <progress aria-label="Progress" value={done} max={total} />}
      {formatNumber(done)} {total === null ? 'done' : `of ${formatNumber(total)}`}
    </span>
  );
}
