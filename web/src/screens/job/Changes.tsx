import { useState } from 'preact/hooks';
import { useApi, type Page, type Timestamp } from '../../api';
import { Button, Card, Difference, Loaded, Time } from '../../ui';
import type { WholeJob } from './types';

const FIRST_CHANGES = 5;
const MOST_CHANGES = 100;

interface Change {
  id: number;
  at: Timestamp;
  actor: string;
  via: string;
  action: string;
  before: unknown;
  after: unknown;
}

const ACTIONS: Record<string, string> = {
  'jobs.create': 'Created',
  'jobs.update': 'Changed',
  'jobs.remove': 'Removed',
  'jobs.move': 'Moved to another file',
  'jobs.enable': 'Switched on',
  'jobs.disable': 'Switched off',
  'jobs.pause': 'Paused',
  'jobs.resume': 'Resumed',
  'jobs.skip': 'A run skipped',
  'jobs.backfill': 'Backfilled',
  'pings.address': 'Ping address made',
};

const WAYS: Record<string, string> = {
  cli: 'on the command line',
  file: 'through its file',
  sql: 'in SQL',
};

function Entry({ change, zone }: { change: Change; zone: string }) {
  const { action, actor, via, before, after } = change;
  return (
    <li class="stack tight">
      <p class="row">
        <span class="grow">
          <strong>{ACTIONS[action] ?? action}</strong>{' '}
          <span class="muted">
            by {actor} {WAYS[via]}
          </span>
        </span>
        <span class="muted small">
          <Time at={change.at} zone={zone} />
        </span>
      </p>
      {before !== null && after !== null && <Difference before={before} after={after} />}
      {(before === null) !== (after === null) && (
        <details>
          <summary class="muted small">Definition</summary>
          <Difference before={before} after={after} />
        </details>
      )}
    </li>
  );
}

export function Changes({ job }: { job: WholeJob }) {
  const [limit, setLimit] = useState(FIRST_CHANGES);
  const changes = useApi<Page<Change>>(
    '/audit',
    { job: job.name, changes: true, definitions: true, limit },
    { live: () => false },
  );
  return (
    <Card
      flush
      title="Changes"
      actions={
        changes.data?.next &&
        limit < MOST_CHANGES && (
          <Button small variant="ghost" icon="down" onClick={() => setLimit(MOST_CHANGES)}>
            Show older
          </Button>
        )
      }
    >
      <Loaded of={changes}>
        {({ items }) =>
          items.length ? (
            <ol class="job-changes">
              {items.map((change) => (
                <Entry key={change.id} change={change} zone={job.timezone} />
              ))}
            </ol>
          ) : (
            <p class="muted card-body">No change is on record.</p>
          )
        }
      </Loaded>
    </Card>
  );
}
