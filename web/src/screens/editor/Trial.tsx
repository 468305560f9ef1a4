/** The first step after creating a job: seeing it work. */
import { api, path, useAnswer, useApi, type Run } from '../../api';
import {
  ActionButton,
  ConfirmButton,
  CopyButton,
  Link,
  Loaded,
  Progress,
  RunDuration,
  StateBadge,
} from '../../ui';
import { DryRunDeletions } from '../run/Confirmation';
import { Errors } from '../run/Details';
import { Log } from '../run/log';
import { Counts } from '../run/Summary';
import type { WholeRun } from '../run/types';
import { valueAt } from './form';
import type { Stored } from './types';
import { UploadButton } from './Upload';

/** What the run would delete, its errors and its output. */
export function Evidence({ id }: { id: number }) {
  const run = useApi<WholeRun>(path`/runs/${id}`, {}, { live: (run) => run.id === id }).data;
  if (!run) return null;
  return (
    <>
      {run.dry_run && run.has_files && Boolean(run.counts.deleted) && <DryRunDeletions run={run} />}
      {run.error_count > 0 && <Errors run={run} />}
      {(run.output_bytes > 0 || run.state === 'running') && <Log run={run} />}
    </>
  );
}

export function Outcome({ run }: { run: Run }) {
  return (
    <div class="stack tight editor-outcome" role="status">
      <div class="row">
        <StateBadge state={run.state} />
        <span class="grow muted">
          {run.dry_run ? 'Dry run' : 'Real run'}{' '}
          <span class="wide-only">
            · <RunDuration run={run} />
          </span>
        </span>
        <Link to={path`/runs/${run.id}`}>Open the run</Link>
      </div>
      {run.message && <p>{run.message}</p>}
      {run.state === 'running' && <Progress progress={run.progress} />}
      {Object.keys(run.counts).length > 0 && <Counts counts={run.counts} />}
    </div>
  );
}

export function PingAddress({ name }: { name: string }) {
  const answer = useAnswer<{ url: string }>(path`/jobs/${name}/ping-url`, {});
  return (
    <Loaded of={{ ...answer, reload: () => location.reload() }}>
      {({ url }) => (
        <>
          <p>Have the other system call this each time its work is done. Keep it secret.</p>
          <div class="editor-beside">
            <pre class="code-block">curl -fsS {url}</pre>
            <CopyButton text={url} label="Copy the address" />
          </div>
        </>
      )}
    </Loaded>
  );
}

export function Trial({ name, stored, isNext }: { name: string; stored: Stored; isNext: boolean }) {
  const { can_dry_run, form } = stored;
  const variant = isNext ? 'primary' : 'plain';
  const start = (upload?: number) =>
    api.post(path`/jobs/${name}/runs`, { dry_run: can_dry_run, upload });
  const needsFile = 'import' in form && valueAt(form, '/import/from') === undefined;
  return (
    <>
      <p>
        {can_dry_run
          ? 'A dry run shows what the job would do, without doing it.'
          : 'This job has no dry run, so trying it does the real work, once.'}
      </p>
      <div class="row">
        {needsFile ? (
          <UploadButton variant={variant} onUploaded={start}>
            {can_dry_run ? 'Dry run with a file' : 'Run it with a file'}
          </UploadButton>
        ) : can_dry_run ? (
          <ActionButton variant={variant} icon="flask" action={() => start()}>
            Dry run
          </ActionButton>
        ) : (
          <ConfirmButton
            variant={variant}
            icon="play"
            question={`Run ${name} for real?`}
            consequence="It does all that it would do on its schedule."
            submit="Run it"
            action={() => start()}
          >
            Run it once
          </ConfirmButton>
        )}
      </div>
    </>
  );
}
