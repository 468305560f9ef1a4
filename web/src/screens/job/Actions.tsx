import { useState } from 'preact/hooks';
import { api, path, useCan, type Run } from '../../api';
import { navigate } from '../../lib/router';
import { ActionButton, Button, Checkbox, Dialog, FormDialog, LinkButton } from '../../ui';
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

function RunNow({ job }: { job: WholeJob }) {
  const [isAsking, setAsking] = useState(false);
  const [resets, setResets] = useState(false);
  if (!job.has_interval)
    return (
      <ActionButton variant="primary" icon="play" action={() => start(job)}>
        Run now
      </ActionButton>
    );
  return (
    <>
      <Button variant="primary" icon="play" onClick={() => setAsking(true)}>
        Run now
      </Button>
      {isAsking && (
        <FormDialog
          title={`Run ${job.name} now?`}
          submit="Run now"
          action={() => start(job, { reset_interval: resets })}
          onClose={() => setAsking(false)}
        >
          <Checkbox
            label="Reset the interval"
            hint="The next run then comes a whole interval from now. Otherwise this is an extra run, and the next one comes as planned."
            checked={resets}
            onChange={setResets}
          />
        </FormDialog>
      )}
    </>
  );
}

function ImportFile({ job }: { job: WholeJob }) {
  const [isAsking, setAsking] = useState(false);
  const [isDry, setDry] = useState(true);
  return (
    <>
      <Button icon="upload" onClick={() => setAsking(true)}>
        Import a file
      </Button>
      {isAsking && (
        <Dialog title={`Run ${job.name} with a file of yours`} onClose={() => setAsking(false)}>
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
      )}
    </>
  );
}

export function Actions({ job }: { job: WholeJob }) {
  const canDefine = useCan('admin') && !isBuiltIn(job);
  return (
    <>
      {job.kind !== 'ping' && <RunNow job={job} />}
      {job.can_dry_run && (
        <ActionButton icon="flask" action={() => start(job, { dry_run: true })}>
          Dry run
        </ActionButton>
      )}
      {job.kind === 'import' && <ImportFile job={job} />}
      {canDefine && (
        <LinkButton icon={job.source ? 'file' : 'edit'} to={path`/jobs/${job.name}/edit`}>
          {job.source ? 'Definition' : 'Edit'}
        </LinkButton>
      )}
      <More job={job} />
    </>
  );
}
