import { useState } from 'preact/hooks';
import { api, path, useCan, type Run } from '../../api';
import { navigate } from '../../lib/router';
import { ActionButton, Checkbox, Dialog, FormDialog, LinkButton, Opener } from '../../ui';
import { UploadButton } from '../editor/Upload';
import { More } from './More';
import { isBuiltIn, type WholeJob } from './types';

/** Shows the run. A job that runs on all nodes makes several, which its own page lists. */
async function start(
  job: WholeJob,
  options: { dry_run?: boolean; reset_interval?: boolean; upload?: number } = {},
) {
  const [run, ...others] = await api.post<Run[]>(path`/jobs/${job.name}/runs`, options);
  if (run && others.length === 0) navigate(path`/runs/${run.id}`);
}

interface AskProps {
  job: WholeJob;
  onClose: () => void;
}

function IntervalDialog({ job, onClose }: AskProps) {
  const [resets, setResets] = useState(false);
  return (
    <FormDialog
      title={`Run ${job.name} now?`}
      submit="Run now"
      action={() => start(job, { reset_interval: resets })}
      onClose={onClose}
    >
      <Checkbox
        label="Reset the interval"
        hint="The next run then comes a whole interval from now. Otherwise this is an extra run, and the next one comes as planned."
        checked={resets}
        onChange={setResets}
      />
    </FormDialog>
  );
}

/** Work that only reports in cannot be started from here. */
export function RunNow({ job }: { job: WholeJob }) {
  if (job.kind === 'ping') return null;
  const look = { variant: 'primary', icon: 'play', children: 'Run now' } as const;
  return job.has_interval ? (
    <Opener {...look} dialog={(onClose) => <IntervalDialog {...{ job, onClose }} />} />
  ) : (
    <ActionButton {...look} action={() => start(job)} />
  );
}

function FileDialog({ job, onClose }: AskProps) {
  const [isDry, setDry] = useState(true);
  return (
    <Dialog title={`Run ${job.name} with a file of yours`} onClose={onClose}>
      <p>For this one run, it takes the place of the job's own source.</p>
      <Checkbox
        label="Only a dry run"
        hint="Shows the counts and the bad rows, and changes nothing."
        checked={isDry}
        onChange={setDry}
      />
      <div class="row form-buttons">
        <UploadButton
          variant="primary"
          onUploaded={(upload) => start(job, { upload, dry_run: isDry })}
        >
          Choose the file and run
        </UploadButton>
      </div>
    </Dialog>
  );
}

export function Actions({ job }: { job: WholeJob }) {
  const canDefine = useCan('admin') && !isBuiltIn(job);
  return (
    <>
      <RunNow job={job} />
      {job.can_dry_run && (
        <ActionButton icon="flask" action={() => start(job, { dry_run: true })}>
          Dry run
        </ActionButton>
      )}
      {job.kind === 'import' && (
        <Opener icon="upload" dialog={(onClose) => <FileDialog {...{ job, onClose }} />}>
          Import a file
        </Opener>
      )}
      {canDefine && (
        <LinkButton icon={job.source ? 'file' : 'edit'} to={path`/jobs/${job.name}/edit`}>
          {job.source ? 'Definition' : 'Edit'}
        </LinkButton>
      )}
      <More job={job} />
    </>
  );
}
