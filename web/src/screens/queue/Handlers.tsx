import { useApi, type Timestamp } from '../../api';
import { Ago, Card, Table } from '../../ui';
import { presenceColumn } from './presence';

interface Handler {
  name: string;
  description: string | null;
  live: boolean;
  seen_at: Timestamp;
  offered_by: { node: string }[];
}

/** Most installations have none, and then nothing is shown. */
export function Handlers() {
  const { data } = useApi<Handler[]>('/handlers', {}, { live: () => false });
  if (!data?.length) return null;
  return (
    <Card flush title="Handlers" subtitle="What applications and workers offer for jobs to call.">
      <Table
        label="Handlers"
        rows={data}
        rowKey={({ name }) => name}
        columns={[
          {
            title: 'Handler',
            cell: ({ name, description }) => (
              <div>
                <span class="name">{name}</span>
                <p class="muted small">{description}</p>
              </div>
            ),
          },
          presenceColumn('Offered'),
          {
            title: 'Nodes',
            cell: ({ offered_by }) => offered_by.map(({ node }) => node).join(', '),
          },
          { title: 'Last seen', narrow: true, cell: ({ seen_at }) => <Ago at={seen_at} /> },
        ]}
      />
    </Card>
  );
}
