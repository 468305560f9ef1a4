// The rarer things to do with a job: a list to choose from, and a dialog for each.
import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import { api, path, useCan, type Run } from '../../api';
import { plural } from '../../lib/format';
import { navigate } from '../../lib/router';
import { queryString } from '../../lib/url';
import {
  ActionButton,
  Button,
  CopyButton,
  Dialog,
  FormDialog,
  Icon,
  Select,
  TextField,
  Time,
  toast,
  type IconName,
} from '../../ui';
import { isBuiltIn, type WholeJob } from './types';

interface TaskProps {
  job: WholeJob;
  onClose: () => void;
}

const PAUSES = [
  { value: '', label: 'Until someone resumes it' },
  { value: '1h', label: 'For an hour' },
  { value: '4h', label: 'For 4 hours' },
  { value: '1d', label: 'For a day' },
  { value: '7d', label: 'For a week' },
];

function Pause({ job, onClose }: TaskProps) {
  const [until, setUntil] = useState('');
  return (
    <FormDialog
      title={`Pause ${job.name}`}
      submit="Pause"
      action={() => api.post(path`/jobs/${job.name}/pause`, { until: until || null })}
      done="Paused."
      onClose={onClose}
    >
      <Select
        label="How long"
        hint="Its due times are recorded as skipped, and are not made up for."
        options={PAUSES}
        value={until}
        onChange={setUntil}
      />
    </FormDialog>
  );
}

function Skip({ job, onClose }: TaskProps) {
  return (
    <FormDialog
      title="Skip the next run?"
      submit="Skip it"
      action={() => api.post(path`/jobs/${job.name}/skip`)}
      done="The next run is skipped."
      onClose={onClose}
    >
      <p>
        It is due <Time at={job.next_due_at} zone={job.timezone} />. The one after it comes as
        planned.
      </p>
    </FormDialog>
  );
}

function Backfill({ job, onClose }: TaskProps) {
  const [from, setFrom] = useState('');
  const [to, setTo] = useState('');
  async function queue() {
    const runs = await api.post<Run[]>(path`/jobs/${job.name}/backfill`, { from, to: to || null });
    toast(
      runs.length
        ? `Queued ${plural(runs.length, 'run')}.`
        : 'That period has no due time that has not run.',
    );
  }
  return (
    <FormDialog title="Make up for past runs" submit="Queue them" action={queue} onClose={onClose}>
      <p>
        Each due time of this period that has not run is queued, in order. Times are in{' '}
        {job.timezone}.
      </p>
      <TextField label="From" type="datetime-local" required value={from} onChange={setFrom} />
      <TextField
        label="To"
        hint="Leave it empty for now."
        type="datetime-local"
        value={to}
        onChange={setTo}
      />
    </FormDialog>
  );
}

function PingAddress({ job, onClose }: TaskProps) {
  const [url, setUrl] = useState('');
  const ask = (renew: boolean) => async () =>
    setUrl((await api.ask<{ url: string }>(path`/jobs/${job.name}/ping-url`, { renew })).url);
  return (
    <Dialog title="Ping address" onClose={onClose}>
      <p>
        The work that is done elsewhere fetches this address when it has succeeded. Keep it secret.
      </p>
      {url && <pre class="code-block">{url}</pre>}
      <div class="row">
        {url ? <CopyButton text={url} /> : <ActionButton action={ask(false)}>Show it</ActionButton>}
        {url && (
          <ActionButton
            small
            variant="danger"
            action={ask(true)}
            done="The old address no longer works."
          >
            Replace it with a new one
          </ActionButton>
        )}
      </div>
    </Dialog>
  );
}

function Remove({ job, onClose }: TaskProps) {
  const remove = () =>
    api.delete(path`/jobs/${job.name}`, { version: job.version }).then(() => navigate('/jobs'));
  return (
    <FormDialog
      title={`Remove ${job.name}?`}
      danger
      submit="Remove"
      action={remove}
      done={`${job.name} is removed.`}
      onClose={onClose}
    >
      <p>It will not run again. Its history stays, and a run that has started goes on.</p>
    </FormDialog>
  );
}

interface Choice {
  label: string;
  hint: string;
  icon: IconName;
  choose: () => void;
}

export function More({ job }: { job: WholeJob }) {
  const canDefine = useCan('admin') && !isBuiltIn(job);
  const [shown, show] = useState<'list' | { Task: (props: TaskProps) => ComponentChildren } | null>(
    null,
  );
  const open = (Task: (props: TaskProps) => ComponentChildren) => () => show({ Task });
  const choices: (Choice | false)[] = [
    !job.paused_alone && {
      label: 'Pause',
      hint: 'Skip its due times for a while',
      icon: 'pause',
      choose: open(Pause),
    },
    job.next_due_at !== null && {
      label: 'Skip the next run',
      hint: 'Leave out only one',
      icon: 'skip',
      choose: open(Skip),
    },
    job.schedule !== null &&
      job.kind !== 'ping' && {
        label: 'Make up for past runs',
        hint: 'Backfill a period that was missed',
        icon: 'history',
        choose: open(Backfill),
      },
    canDefine &&
      job.kind === 'ping' && {
        label: 'Ping address',
        hint: 'Where the work reports in',
        icon: 'pulse',
        choose: open(PingAddress),
      },
    canDefine && {
      label: 'Duplicate',
      hint: 'Start a new job from this one',
      icon: 'copy',
      choose: () => navigate(`/new${queryString({ from: job.name })}`),
    },
    canDefine &&
      !job.source && {
        label: 'Remove',
        hint: 'Its history stays',
        icon: 'trash',
        choose: open(Remove),
      },
  ];
  return (
    <>
      <Button icon="more" label="More actions" onClick={() => show('list')} />
      {shown === 'list' && (
        <Dialog title={job.name} onClose={() => show((now) => (now === 'list' ? null : now))}>
          <div class="job-choices">
            {choices.map(
              (choice) =>
                choice && (
                  <button key={choice.label} type="button" onClick={choice.choose}>
                    <Icon name={choice.icon} />
                    <span>
                      <strong>{choice.label}</strong>
                      <span class="toggle-hint">{choice.hint}</span>
                    </span>
                  </button>
                ),
            )}
          </div>
        </Dialog>
      )}
      {shown && shown !== 'list' && <shown.Task job={job} onClose={() => show(null)} />}
    </>
  );
}
