import { api, useCan } from '../../api';
import { formatNumber, plural } from '../../lib/format';
import { ActionButton, Badge, Notice, Time } from '../../ui';
import { PauseButton } from '../jobs/PauseButton';
import type { OverviewData } from './types';

interface Props {
  overview: OverviewData;
}

export function summaryOf({ jobs, nodes }: OverviewData): string {
  const live = nodes.filter((node) => node.live);
  const parts = [
    plural(jobs.total, 'job'),
    jobs.paused > 0 && `${formatNumber(jobs.paused)} paused`,
    jobs.total > jobs.enabled && `${formatNumber(jobs.total - jobs.enabled)} switched off`,
    live.length === 1 ? `on ${live[0]?.name}` : `on ${plural(live.length, 'node')}`,
  ];
  return parts.filter(Boolean).join(' · ');
}

export function SchedulingBadge({ overview: { paused, scheduling, jobs } }: Props) {
  if (paused)
    return (
      <Badge tone="warn" icon="pause">
        Scheduling is paused
      </Badge>
    );
  if (scheduling === 'none')
    return (
      <Badge tone="bad" icon="failure">
        Nothing is scheduling
      </Badge>
    );
  if (jobs.overdue > 0)
    return (
      <Badge tone="bad" icon="warning">
        Scheduling is behind
      </Badge>
    );
  return (
    <Badge tone="good" icon="pulse">
      {scheduling === 'ticks' ? 'Scheduling by ticks' : 'Scheduling is alive'}
    </Badge>
  );
}

export function SchedulingNotice({ overview: { paused, paused_until, scheduling } }: Props) {
  if (paused)
    return (
      <Notice tone="warn" icon="pause">
        No job starts on its schedule until{' '}
        {paused_until ? <Time at={paused_until} /> : 'scheduling is resumed'}. Runs that are going
        carry on.
      </Notice>
    );
  if (scheduling !== 'none') return null;
  return (
    <Notice tone="bad">
      No service is watching the clock, and no tick has come lately, so no job starts on its
      schedule.
    </Notice>
  );
}

export function SchedulingActions({ overview }: Props) {
  if (!useCan('operator')) return null;
  return (
    <>
      <ActionButton
        icon="bolt"
        action={() => api.post('/scheduler/check')}
        done="Duly is starting whatever is due and can start."
      >
        Process queue now
      </ActionButton>
      {overview.paused ? (
        <ActionButton
          variant="primary"
          icon="play"
          action={() => api.post('/jobs/resume')}
          done="Scheduling has resumed."
        >
          Resume scheduling
        </ActionButton>
      ) : (
        <PauseButton what="all scheduling" selection="everything">
          Pause scheduling
        </PauseButton>
      )}
    </>
  );
}
