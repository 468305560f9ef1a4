import { useState } from 'preact/hooks';
import { api, path, useCan, type Job } from '../../api';
import { setQuery } from '../../lib/router';
import {
  Ago,
  Badge,
  Countdown,
  Icon,
  JOB_KINDS,
  JobLink,
  Link,
  RUN_STATES,
  Switch,
  Time,
  useAction,
} from '../../ui';

export function Name({ job }: { job: Job }) {
  const kind = job.kind && JOB_KINDS[job.kind];
  return (
    <div class="jobs-name">
      <div class="row">
        <JobLink name={job.name} />
        {[job.tags ?? []].flat().map((tag) => (
          <button
            key={tag}
            type="button"
            class="tag"
            tabIndex={-1}
            title="Show the jobs with this tag"
            onClick={() => setQuery({ tag, after: '' })}
          >
            {tag}
          </button>
        ))}
      </div>
      <p class="muted small truncate" title={job.description}>
        {kind && <Icon name={kind.icon} />} {job.description ?? kind?.word}
      </p>
    </div>
  );
}

export const Schedule = ({ job }: { job: Job }) => (
  <span class="jobs-schedule small" title={[job.schedule ?? []].flat().join('\n')}>
    {job.schedule_description ?? '–'}
  </span>
);

export function Next({ job }: { job: Job }) {
  if (job.error)
    return (
      <Badge tone="bad" icon="warning">
        Cannot be used
      </Badge>
    );
  if (!job.enabled) return <Badge icon="power">Off</Badge>;
  if (job.paused)
    return (
      <div class="jobs-pair">
        <Badge tone="warn" icon="pause">
          Paused
        </Badge>
        {job.paused_until && (
          <span class="muted small">
            until <Time at={job.paused_until} zone={job.timezone} />
          </span>
        )}
      </div>
    );
  if (!job.next_due_at) return <span class="muted">–</span>;
  return (
    <div class="jobs-pair">
      <Countdown at={job.next_due_at} zone={job.timezone} />
      <span class="muted small">
        <Time at={job.next_due_at} zone={job.timezone} />
      </span>
    </div>
  );
}

export function LastRun({ job: { last_run: run, overdue, timezone } }: { job: Job }) {
  if (overdue)
    return (
      <span class="small toned tone-warn" title={overdue}>
        <Icon name="clock" /> Overdue
      </span>
    );
  if (!run) return <span class="small muted">No run yet</span>;
  const { word, tone, icon } = RUN_STATES[run.state];
  return (
    <Link class={`jobs-last small tone-${tone}`} to={path`/runs/${run.id}`}>
      <span class="toned">
        <Icon name={icon} /> {run.state === 'finished_with_errors' ? 'Had errors' : word}
      </span>{' '}
      {run.finished_at && <Ago at={run.finished_at} zone={timezone} />}
    </Link>
  );
}

/** It stays where it was put until the change has failed or the job has been read again. */
export function OnOff({ job }: { job: Job }) {
  const { busy, error, run } = useAction();
  const [wish, setWish] = useState<{ on: boolean; of: Job }>();
  function turn(on: boolean) {
    setWish({ on, of: job });
    run(() => api.post(path`/jobs/${job.name}/${on ? 'enable' : 'disable'}`));
  }
  const isPending = wish && !error && (busy || wish.of === job);
  return (
    <Switch
      label={`Schedule of ${job.name}`}
      hideLabel
      checked={isPending ? wish.on : job.enabled}
      disabled={!useCan('operator')}
      onChange={turn}
    />
  );
}
