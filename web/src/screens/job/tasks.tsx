/** The dialogs for the rarer things to do with a job. */
import { useState } from 'preact/hooks';
import { api, path, type Run } from '../../api';
import { plural } from '../../lib/format';
import { navigate } from '../../lib/router';
import { ActionButton, CopyButton, Dialog, FormDialog, TextField, Time, toast } from '../../ui';
import { PauseDialog } from '../jobs/PauseButton';
import type { WholeJob } from './types';

export interface TaskProps {
  job: WholeJob;
  onClose: () => void;
}

export const Pause = ({ job: { name }, onClose }: TaskProps) => (
  <PauseDialog what={name} selection={[name]} onClose={onClose} />
);

export function Skip({ job, onClose }: TaskProps) {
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

export function Backfill({ job, onClose }: TaskProps) {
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

export function PingAddress({ job, onClose }: TaskProps) {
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

export function Remove({ job, onClose }: TaskProps) {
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
