import { useState } from 'preact/hooks';
import { apiUrl, path, useApi } from '../../api';
import { formatBytes, formatNumber, plural, sentence } from '../../lib/format';
import {
  Button,
  Card,
  DownloadButton,
  Loaded,
  RunDuration,
  StateBadge,
  Table,
  Time,
} from '../../ui';
import type { RunFiles, WholeRun } from './types';

const FIRST_SHOWN = 10;

/** The first few of a list, and a button for the rest. */
function useFolded<T>(all: readonly T[]) {
  const [isOpen, setOpen] = useState(false);
  const more = !isOpen && all.length > FIRST_SHOWN && (
    <div class="run-more">
      <Button small variant="ghost" icon="down" onClick={() => setOpen(true)}>
        Show {formatNumber(all.length - FIRST_SHOWN)} more
      </Button>
    </div>
  );
  return { shown: isOpen ? all : all.slice(0, FIRST_SHOWN), more };
}

export function Errors({ run }: { run: WholeRun }) {
  const { shown, more } = useFolded(run.errors);
  // An import reports only its first bad rows, and counts them all.
  const total = Math.max(run.error_count, run.counts.rejected ?? 0);
  return (
    <Card
      flush
      title={plural(total, 'error')}
      subtitle={
        total > run.errors.length && `The first ${formatNumber(run.errors.length)} are kept.`
      }
    >
      <ul class="run-errors">
        {shown.map((error, index) => (
          <li key={index}>{error}</li>
        ))}
      </ul>
      {more}
    </Card>
  );
}

export function Attempts({ run }: { run: WholeRun }) {
  const { shown, more } = useFolded([...run.earlier_attempts].reverse());
  return (
    <Card flush title="Earlier attempts">
      <Table
        label="Earlier attempts"
        rows={shown}
        rowKey={({ attempt }) => attempt}
        columns={[
          { title: 'Attempt', narrow: true, cell: ({ attempt }) => `Attempt ${attempt}` },
          {
            title: 'Result',
            narrow: true,
            phone: 'aside',
            cell: ({ state }) => <StateBadge state={state} />,
          },
          {
            title: 'Started',
            narrow: true,
            cell: ({ started_at }) => <Time at={started_at} zone={run.timezone} seconds />,
          },
          {
            title: 'Took',
            narrow: true,
            align: 'end',
            cell: (attempt) => <RunDuration run={attempt} />,
          },
          { title: 'Node', narrow: true, cell: ({ node }) => node },
          {
            title: 'Message',
            phone: 'full',
            cell: ({ message }) => message && <span class="run-message muted">{message}</span>,
          },
        ]}
      />
      {more}
    </Card>
  );
}

function FileList({ run, files }: { run: WholeRun; files: RunFiles }) {
  const { shown, more } = useFolded(files.items);
  return (
    <>
      <Table
        label="Files"
        rows={shown}
        rowKey={(file) => file.path}
        empty={<p class="muted card-body">There is no file to download.</p>}
        columns={[
          { title: 'Name', cell: (file) => <span class="mono run-message">{file.path}</span> },
          {
            title: 'Size',
            narrow: true,
            align: 'end',
            phone: 'aside',
            cell: (file) => formatBytes(file.bytes),
          },
          {
            title: 'Changed',
            narrow: true,
            phone: 'hidden',
            cell: (file) => <Time at={file.modified_at} zone={run.timezone} />,
          },
          {
            title: 'Download',
            heading: null,
            narrow: true,
            phone: 'aside',
            cell: (file) => (
              <DownloadButton
                small
                label={`Download ${file.path}`}
                href={apiUrl(path`/runs/${run.id}/file`, { path: file.path })}
              />
            ),
          },
        ]}
      />
      {more}
      {files.withheld > 0 && (
        <p class="run-note">
          {plural(files.withheld, 'link or special file is', 'links or special files are')} not
          offered.
        </p>
      )}
      {!files.is_complete && <p class="run-note">The folder holds more than can be listed here.</p>}
    </>
  );
}

export function Files({ run }: { run: WholeRun }) {
  const files = useApi<RunFiles>(
    path`/runs/${run.id}/files`,
    {},
    { live: ({ id }) => id === run.id },
  );
  return (
    <Card flush title="Files">
      {files.error?.code === 'not_found' ? (
        <p class="muted card-body">{sentence(files.error.message)}</p>
      ) : (
        <Loaded of={files}>{(listing) => <FileList run={run} files={listing} />}</Loaded>
      )}
    </Card>
  );
}
