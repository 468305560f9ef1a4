/** The first step after creating a job: seeing it work. */
import { api, path, useApi, type Run } from '../../api';
import { formatNumber } from '../../lib/format';
import {
  ActionButton,
  ConfirmButton,
  CopyButton,
  Facts,
  Link,
  Loaded,
  Progress,
  RunDuration,
  StateBadge,
} from '../../ui';
import { valueAt } from './form';
import { wordFor } from './looks';
import type { Stored } from './types';
import { UploadButton } from './Upload';
import { useAnswer } from './useAnswer';

const TAIL_BYTES = 4000;

function Output({ run }: { run: Run }) {
  const log = useApi<{ pieces: { data: string }[] }>(
    path`/runs/${run.id}/log`,
    { tail: TAIL_BYTES },
    { live: ({ id }) => id === run.id },
  );
  const bytes = log.data?.pieces.map(({ data }) => atob(data)).join('') ?? '';
  const text = new TextDecoder().decode(Uint8Array.from(bytes, (byte) => byte.charCodeAt(0)));
  // eslint-disable-next-line no-control-regex -- colours are for the run's own page
  const plain = text.replace(/\x1b\[[\d;]*[A-Za-z]/g, '').trimEnd();
  return plain ? <pre class="code-block">{plain.split('\n').slice(-15).join('\n')}</pre> : null;
}

export function Outcome({ run }: { run: Run }) {
  const counts = Object.entries(run.counts).map(
    ([name, count]) => [wordFor(name), formatNumber(count)] as const,
  );
  return (
    <div class="stack tight editor-outcome" role="status">
      <div class="row">
        <StateBadge state={run.state} />
        <span class="grow muted">
          {run.dry_run ? 'Dry run' : 'Real run'} · <RunDuration run={run} />
        </span>
        <Link to={path`/runs/${run.id}`}>Open the run</Link>
      </div>
      {run.message && <p>{run.message}</p>}
      {run.state === 'running' && <Progress progress={run.progress} />}
      {counts.length > 0 && <Facts facts={Object.fromEntries(counts)} />}
      <Output run={run} />
    </div>
  );
}

export function PingAddress({ name }: { name: string }) {
  const answer = useAnswer<{ url: string }>(path`/jobs/${name}/ping-url`, {});
  return (
    <Loaded of={{ ...answer, loading: false, reload: () => location.reload() }}>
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
          ? 'A dry run shows what the job would do, and changes nothing.'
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
