import { api, path, useCan, type Timestamp } from '../../api';
import { Card, Countdown, Switch, Time, useAction } from '../../ui';
import type { WholeJob } from './types';

const LISTED_TIMES = 5;

function absence(job: WholeJob): string {
  if (!job.enabled) return 'It is switched off, so it runs only when someone asks.';
  if (job.paused) return 'Nothing is due while it is paused.';
  return job.schedule ? 'No time is due.' : 'It has no times of its own.';
}

function OnOff({ job }: { job: WholeJob }) {
  const { run } = useAction();
  const change = (isOn: boolean) =>
    run(
      () => api.post(path`/jobs/${job.name}/${isOn ? 'enable' : 'disable'}`),
      `${job.name} is switched ${isOn ? 'on' : 'off'}.`,
    );
  return (
    <>
      <span class="muted" aria-hidden="true">
        {job.enabled ? 'On' : 'Off'}
      </span>
      <Switch label="Switched on" hideLabel checked={job.enabled} onChange={change} />
    </>
  );
}

export function Schedule({ job, next }: { job: WholeJob; next: Timestamp[] | undefined }) {
  const canOperate = useCan('operator');
  return (
    <Card title="Schedule" actions={canOperate && <OnOff job={job} />}>
      <div class="stack tight">
        <p class="job-schedule">{job.schedule_description ?? 'No schedule'}</p>
        {job.schedule && (
          <p class="row muted small">
            {[job.schedule].flat().map((text) => (
              <code key={text}>{text}</code>
            ))}{' '}
            {job.timezone}
          </p>
        )}
      </div>
      {next?.length === 0 && <p class="muted">{absence(job)}</p>}
      {next && next.length > 0 && (
        <ol class="job-next" aria-label="Next runs">
          {next.slice(0, LISTED_TIMES).map((at) => (
            <li key={at}>
              <Time at={at} zone={job.timezone} seconds={!at.endsWith(':00Z')} />
              <span class="muted">
                <Countdown at={at} zone={job.timezone} />
              </span>
            </li>
          ))}
        </ol>
      )}
    </Card>
  );
}
