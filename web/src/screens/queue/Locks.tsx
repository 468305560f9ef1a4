import type { Run } from '../../api';
import { formatNumber } from '../../lib/format';
import { Card, Icon, Table } from '../../ui';
import { RunLink } from './RunLink';

export interface Lock {
  name: string;
  holder: Run | null;
  waiting: Run[];
  waiting_count: number;
}

function Line({ lock: { waiting, waiting_count } }: { lock: Lock }) {
  if (waiting_count === 0) return <span class="muted">Nobody</span>;
  return (
    <div>
      <ol class="queue-line">
        {waiting.map((run) => (
          <li key={run.id}>
            <RunLink run={run} />
          </li>
        ))}
      </ol>
      {waiting_count > waiting.length && (
        <span class="muted">and {formatNumber(waiting_count - waiting.length)} more</span>
      )}
    </div>
  );
}

export function Locks({ count, items }: { count: number; items: Lock[] }) {
  return (
    <div class="queue-list">
      <Card
        flush
        title={
          <>
            Locks <span class="muted">{formatNumber(count)}</span>
          </>
        }
        subtitle={`One run at a time holds a lock, and the others get it in the order of their coming.${count > items.length ? ` These are the ${items.length} longest lines.` : ''}`}
      >
        <Table
          label="Locks"
          rows={items}
          rowKey={({ name }) => name}
          columns={[
            {
              title: 'Lock',
              cell: ({ name }) => (
                <span class="name">
                  <Icon name="lock" /> {name}
                </span>
              ),
            },
            {
              title: 'Held by',
              cell: ({ holder }) =>
                holder ? <RunLink run={holder} /> : <span class="muted">Nobody yet</span>,
            },
            { title: 'Waiting', cell: (lock) => <Line lock={lock} /> },
          ]}
        />
      </Card>
    </div>
  );
}
