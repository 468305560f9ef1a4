import './queue.css';

import { api, useApi, useCan, type Run } from '../../api';
import { formatNumber } from '../../lib/format';
import {
  Ago,
  Card,
  ConfirmButton,
  Empty,
  Link,
  LinkButton,
  Loaded,
  Progress,
  RunDuration,
  Screen,
  Table,
  type Column,
} from '../../ui';
import { Locks, type Lock } from './Locks';
import { RunLink } from './RunLink';

interface Some<Item> {
  count: number;
  items: Item[];
}

type RunList = 'running' | 'queued' | 'needs_confirmation';

type QueueState = Record<RunList, Some<Run>> & { locks: Some<Lock> };

function CancelButton({ run }: { run: Run }) {
  return (
    <ConfirmButton
      small
      label={`Cancel run ${run.id} of ${run.job}`}
      question={`Cancel this run of ${run.job}?`}
      consequence={
        run.state === 'running'
          ? 'It is told to stop. What it has already done stays done.'
          : 'It leaves the queue. The job’s schedule stays as it is.'
      }
      submit="Cancel the run"
      action={() => api.post(`/runs/${run.id}/cancel`)}
    >
      Cancel
    </ConfirmButton>
  );
}

const LISTS: Record<RunList, { title: string; columns: Column<Run>[] }> = {
  needs_confirmation: {
    title: 'Waiting for confirmation',
    columns: [
      { title: 'Asks', phone: 'full', cell: (run) => run.message },
      { title: 'Due', narrow: true, cell: (run) => <Ago at={run.due_at} /> },
    ],
  },
  running: {
    title: 'Running',
    columns: [
      {
        title: 'Progress',
        phone: 'full',
        cell: (run) => (run.progress ? <Progress progress={run.progress} /> : run.message),
      },
      { title: 'Node', narrow: true, cell: (run) => run.node },
      { title: 'Running for', narrow: true, cell: (run) => <RunDuration run={run} /> },
    ],
  },
  queued: {
    title: 'Waiting',
    columns: [
      { title: 'Waits for', cell: (run) => run.waiting_for },
      { title: 'Due', narrow: true, cell: (run) => <Ago at={run.due_at} /> },
    ],
  },
};

function Runs({ list, runs }: { list: RunList; runs: Some<Run> }) {
  const canSteer = useCan('operator');
  const { title, columns } = LISTS[list];
  if (runs.count === 0) return null;
  const action = (run: Run) =>
    list === 'needs_confirmation' ? (
      <LinkButton small to={`/runs/${run.id}`}>
        Review
      </LinkButton>
    ) : (
      <CancelButton run={run} />
    );
  return (
    <div class="queue-list">
      <Card
        flush
        title={
          <>
            {title} <span class="muted">{formatNumber(runs.count)}</span>
          </>
        }
        subtitle={
          runs.count > runs.items.length && (
            <>
              These are the first {runs.items.length}. The{' '}
              <Link to="/runs" query={{ status: list }}>
                history
              </Link>{' '}
              has them all.
            </>
          )
        }
      >
        <Table
          label={title}
          rows={runs.items}
          rowKey={(run) => run.id}
          columns={[
            { title: 'Run', cell: (run) => <RunLink run={run} /> },
            ...columns,
            canSteer && {
              title: 'Actions',
              heading: null,
              narrow: true,
              phone: 'aside',
              cell: action,
            },
          ]}
        />
      </Card>
    </div>
  );
}

export function Queue() {
  const queue = useApi<QueueState>('/queue');
  const lists = Object.keys(LISTS) as RunList[];
  return (
    <Screen
      title="Queue"
      subtitle="What is running, what is waiting and why, and who holds each lock."
    >
      <Loaded of={queue}>
        {(state) =>
          lists.some((list) => state[list].count) ? (
            <>
              {lists.map((list) => (
                <Runs key={list} list={list} runs={state[list]} />
              ))}
              {state.locks.count > 0 && <Locks {...state.locks} />}
            </>
          ) : (
            <Card>
              <Empty
                icon="queue"
                title="Nothing is running or waiting"
                actions={
                  <LinkButton to="/timeline" icon="timeline">
                    See what is coming
                  </LinkButton>
                }
              >
                No lock is held. Runs appear here as soon as they are due.
              </Empty>
            </Card>
          )
        }
      </Loaded>
    </Screen>
  );
}
