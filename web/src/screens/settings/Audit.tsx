import { useApi, type Page, type Timestamp } from '../../api';
import { setQuery, useQuery } from '../../lib/router';
import { useDebounced } from '../../lib/useDebounced';
import {
  Card,
  Difference,
  Empty,
  JobLink,
  Link,
  Loaded,
  Pager,
  Table,
  TextField,
  Time,
  useZone,
} from '../../ui';
import { ACTIONS } from './actions';

const PAGE_ENTRIES = 50;

interface Entry {
  id: number;
  at: Timestamp;
  actor: string;
  via: string;
  origin: string | null;
  action: string;
  job: string | null;
  details: Record<string, unknown>;
  before: unknown;
  after: unknown;
}

const WAYS: Record<string, string> = {
  api: 'Console or API',
  cli: 'Command line',
  file: 'Job file',
  sql: 'SQL',
};

function Detail({ name, value }: { name: string; value: unknown }) {
  if (name === 'run' && typeof value === 'number')
    return <Link to={`/runs/${value}`}>Run {value}</Link>;
  const text = typeof value === 'string' ? value : JSON.stringify(value ?? undefined);
  return (
    <span>
      <span class="muted">{name.replaceAll('_', ' ')}</span> {text ?? '(default)'}
    </span>
  );
}

function What({ entry: { action, job, details, before, after } }: { entry: Entry }) {
  const isEverything = job === null && /^jobs\.(pause|resume)$/.test(action);
  return (
    <div class="settings-wraps">
      <div>
        {ACTIONS[action] ?? action} {job && <JobLink name={job} />}
        {isEverything && 'everything'}
      </div>
      <div class="settings-details small">
        {Object.entries(details).map(([name, value]) => (
          <Detail key={name} {...{ name, value }} />
        ))}
      </div>
      {(before !== null || after !== null) && (
        <details>
          <summary class="muted small">
            {before !== null && after !== null ? 'What changed' : 'Definition'}
          </summary>
          <Difference {...{ before, after }} />
        </details>
      )}
    </div>
  );
}

const FILTERS = [
  { key: 'actor', label: 'Who', placeholder: 'ann@example.org' },
  { key: 'job', label: 'Job', placeholder: 'Its whole name' },
  { key: 'from', label: 'From', type: 'date' },
  { key: 'to', label: 'To', type: 'date' },
];

export function Audit() {
  const query = useQuery();
  const filters = useDebounced(query);
  const wanted = Object.fromEntries(FILTERS.map(({ key }) => [key, filters.get(key)?.trim()]));
  const zone = useZone();
  const entries = useApi<Page<Entry>>(
    '/audit',
    { ...wanted, zone, after: filters.get('after'), limit: PAGE_ENTRIES, definitions: true },
    { live: () => false },
  );
  return (
    <>
      <div class="columns settings-filters">
        {FILTERS.map(({ key, ...field }) => (
          <TextField
            key={key}
            {...field}
            value={query.get(key) ?? ''}
            onChange={(value) => setQuery({ [key]: value, after: '' })}
          />
        ))}
      </div>
      <Card flush>
        <Loaded of={entries}>
          {({ items, next }) => (
            <>
              <Table
                label="Audit log"
                rows={items}
                rowKey={({ id }) => id}
                empty={<Empty title="Nothing on record matches">Names must be given whole.</Empty>}
                columns={[
                  { title: 'What', cell: (entry) => <What entry={entry} /> },
                  {
                    title: 'Who',
                    cell: ({ actor, via, origin }) => (
                      <div class="settings-wraps">
                        {actor}
                        <p class="muted small">
                          {WAYS[via] ?? via}
                          {origin && `, ${origin}`}
                        </p>
                      </div>
                    ),
                  },
                  { title: 'When', narrow: true, cell: ({ at }) => <Time at={at} seconds /> },
                ]}
              />
              <Pager
                after={query.get('after') ?? ''}
                next={next}
                onChange={(after) => setQuery({ after })}
              />
            </>
          )}
        </Loaded>
      </Card>
    </>
  );
}
