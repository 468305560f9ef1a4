import { api, type Timestamp } from '../../api';
import { ActionButton, Ago, Badge, Card, Loaded, Table, Time } from '../../ui';
import { actionsColumn, useList } from './parts';

interface Session {
  id: number;
  email: string;
  address: string | null;
  created_at: Timestamp;
  last_used_at: Timestamp;
  current: boolean;
}

const end = ({ id, email, current }: Session) =>
  current ? (
    <Badge>This browser</Badge>
  ) : (
    <ActionButton
      small
      label={`Log out session ${id} of ${email}`}
      action={() => api.delete(`/sessions/${id}`)}
      done={`${email} is logged out there.`}
    >
      Log out
    </ActionButton>
  );

export function Sessions() {
  return (
    <Card flush title="Sessions" subtitle="The browsers that are logged in.">
      <Loaded of={useList<Session>('/sessions')}>
        {(rows) => (
          <Table
            label="Sessions"
            rows={rows}
            rowKey={({ id }) => id}
            columns={[
              { title: 'Account', cell: ({ email }) => <span class="name">{email}</span> },
              { title: 'From', cell: ({ address }) => address },
              { title: 'Logged in', cell: ({ created_at }) => <Time at={created_at} /> },
              { title: 'Last active', cell: ({ last_used_at }) => <Ago at={last_used_at} /> },
              actionsColumn(end),
            ]}
          />
        )}
      </Loaded>
    </Card>
  );
}
