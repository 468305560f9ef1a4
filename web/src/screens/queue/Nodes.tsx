import { useApi, type Timestamp } from '../../api';
import { plural } from '../../lib/format';
import { Ago, Badge, Card, Empty, Link, Loaded, Screen, Table, Tag, Time } from '../../ui';
import { Handlers } from './Handlers';
import { presenceColumn } from './presence';

interface Process {
  role: string;
  pid: number;
  host: string;
  groups: string[];
  slots: number;
  draining: boolean;
  started_at: Timestamp;
}

interface Node {
  name: string;
  live: boolean;
  tags: string[];
  running: number;
  last_seen_at: Timestamp | null;
  last_tick_at: Timestamp | null;
  processes: Process[];
}

const ROLES: Record<string, string> = {
  service: 'Service',
  tick: 'Tick',
  wait: 'Command line',
  app: 'Application',
  worker: 'Worker',
};

function Processes({ node }: { node: Node }) {
  if (node.processes.length === 0)
    return (
      <span class="muted">
        {node.last_tick_at ? (
          <>
            Ticks, the last <Ago at={node.last_tick_at} />
          </>
        ) : (
          'None'
        )}
      </span>
    );
  return (
    <div class="stack tight">
      {node.processes.map(({ role, pid, host, groups, slots, draining, started_at }, index) => (
        <div key={index}>
          {ROLES[role] ?? role} with {plural(slots, 'slot')}
          {groups.length > 0 && ` for ${groups.join(', ')}`}{' '}
          {draining && (
            <Badge tone="warn" icon="stop">
              Stopping
            </Badge>
          )}
          <div class="muted small">
            {pid > 0 && `Process ${pid} on ${host} · `}Started <Time at={started_at} />
          </div>
        </div>
      ))}
    </div>
  );
}

export function Nodes() {
  const nodes = useApi<Node[]>('/nodes');
  return (
    <Screen
      title="Nodes"
      subtitle="The machines that run jobs. Several can share one PostgreSQL store."
    >
      <Card flush>
        <Loaded of={nodes}>
          {(rows) => (
            <Table
              label="Nodes"
              rows={rows}
              rowKey={({ name }) => name}
              empty={
                <Empty icon="nodes" title="No node has reported in">
                  A machine appears here once it runs <code>duly serve</code> or{' '}
                  <code>duly tick</code>.
                </Empty>
              }
              columns={[
                {
                  title: 'Node',
                  cell: ({ name, tags }) => (
                    <div class="row">
                      <Link class="name" to="/runs" query={{ node: name }} title="Show its runs">
                        {name}
                      </Link>
                      {tags.map((tag) => (
                        <Tag key={tag}>{tag}</Tag>
                      ))}
                    </div>
                  ),
                },
                presenceColumn('Live'),
                { title: 'Processes', cell: (node) => <Processes node={node} /> },
                { title: 'Running', narrow: true, align: 'end', cell: ({ running }) => running },
                {
                  title: 'Last seen',
                  narrow: true,
                  cell: (node) => <Ago at={node.last_seen_at} />,
                },
              ]}
            />
          )}
        </Loaded>
      </Card>
      <Handlers />
    </Screen>
  );
}
