import './history.css';

import type { ComponentChildren } from 'preact';
import { path, type Run } from '../../api';
import { plural } from '../../lib/format';
import { JobLink, Link, RunDuration, StateBadge, Table, Tag, Time } from '../../ui';
import { TRIGGERS } from '../run/words';

function Note({ run, zone }: { run: Run; zone?: string }) {
  const tag = run.dry_run ? 'Dry run' : run.trigger !== 'schedule' && TRIGGERS[run.trigger];
  return (
    <span class="history-note">
      {tag && (
        <>
          <Tag>{tag}</Tag>{' '}
        </>
      )}
      {run.attempt > 1 && (
        <>
          <Tag>Attempt {run.attempt}</Tag>{' '}
        </>
      )}
      {run.count > 1 && (
        <>
          {plural(run.count, 'time')}, the last <Time at={run.last_due_at} zone={zone} />.{' '}
        </>
      )}
      {run.message}
    </span>
  );
}

interface RunsTableProps {
  runs: readonly Run[];
  /** The zone of the one job that they all belong to. Without it, each row names its job. */
  zone?: string;
  empty: ComponentChildren;
}

export function RunsTable({ runs, zone, empty }: RunsTableProps) {
  const hasNodes = new Set(runs.flatMap(({ node }) => node ?? [])).size > 1;
  const hasNote = (run: Run) =>
    run.message !== null || run.trigger !== 'schedule' || run.attempt > 1;
  return (
    <div class="history-table">
      <Table
        label="Runs"
        rows={runs}
        rowKey={({ id }) => id}
        empty={empty}
        columns={[
          {
            title: 'Due',
            narrow: true,
            cell: (run) => (
              <Link class="history-run" to={path`/runs/${run.id}`}>
                <span class="visually-hidden">Run {run.id}, due </span>
                <Time at={run.due_at} zone={zone} seconds />
              </Link>
            ),
          },
          !zone && { title: 'Job', phone: 'full', cell: ({ job }) => <JobLink name={job} /> },
          {
            title: 'Status',
            narrow: true,
            phone: 'aside',
            cell: ({ state }) => <StateBadge state={state} />,
          },
          {
            title: 'Took',
            narrow: true,
            align: 'end',
            phone: 'hidden',
            cell: (run) => <RunDuration run={run} />,
          },
          hasNodes && {
            title: 'Node',
            narrow: true,
            phone: 'hidden',
            cell: ({ node }) => <span class="muted">{node}</span>,
          },
          {
            title: 'Details',
            phone: 'full',
            cell: (run) => hasNote(run) && <Note run={run} zone={zone} />,
          },
        ]}
      />
    </div>
  );
}
