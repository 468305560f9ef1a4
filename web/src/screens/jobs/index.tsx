import './jobs.css';

import { useState } from 'preact/hooks';
import { useApi, useCan, type Page } from '../../api';
import { setQuery, useQuery } from '../../lib/router';
import { useDebounced } from '../../lib/useDebounced';
import {
  Button,
  Card,
  Empty,
  LinkButton,
  Loaded,
  Pager,
  Screen,
  SearchField,
  Segmented,
  Select,
} from '../../ui';
import { BulkBar } from './BulkBar';
import { JobTable, type ListedJob } from './JobTable';
import { BAR_COUNT } from './RunBars';

const PAGE_SIZE = 25;

const STATES = [
  { value: '', label: 'All' },
  { value: 'failing', label: 'Failing' },
  { value: 'on', label: 'On' },
  { value: 'paused', label: 'Paused' },
  { value: 'off', label: 'Off' },
];

type Filters = Record<'search' | 'tag' | 'state', string>;

const filterBy = (changes: Partial<Filters>) => setQuery({ ...changes, after: '' });

function FilterBar({ search, tag, state }: Filters) {
  const known = useApi<string[]>('/tags', {}, { live: false }).data ?? [];
  const tags = tag && !known.includes(tag) ? [tag, ...known] : known;
  return (
    <div class="row jobs-filters">
      <SearchField label="Search jobs" value={search} onChange={(search) => filterBy({ search })} />
      {tags.length > 0 && (
        <Select
          label="Tag"
          hideLabel
          options={[{ value: '', label: 'All tags' }, ...tags]}
          value={tag}
          onChange={(tag) => filterBy({ tag })}
        />
      )}
      <Segmented
        label="State"
        options={STATES}
        value={state}
        onChange={(state) => filterBy({ state })}
      />
    </div>
  );
}

function NoJobs({ isFiltered }: { isFiltered: boolean }) {
  if (!isFiltered)
    return (
      <Empty icon="jobs" title="There are no jobs yet">
        Each job will stand here, with its schedule and its last runs.
      </Empty>
    );
  return (
    <Empty
      title="No job matches"
      actions={
        <Button onClick={() => filterBy({ search: '', tag: '', state: '' })}>Show all jobs</Button>
      }
    />
  );
}

export function Jobs() {
  const query = useQuery();
  const [search = '', tag = '', state = '', after = ''] = ['search', 'tag', 'state', 'after'].map(
    (key) => query.get(key) ?? '',
  );
  const jobs = useApi<Page<ListedJob>>('/jobs', {
    search: useDebounced(search.trim()),
    tags: tag,
    state,
    after,
    recent: BAR_COUNT,
    limit: PAGE_SIZE,
  });
  const [ticked, setTicked] = useState<string[]>([]);
  // Nothing is done to a job that is out of sight.
  const selected = ticked.filter((name) => jobs.data?.items.some((job) => job.name === name));
  const actions = (
    <>
      <LinkButton to="/import">Import a crontab</LinkButton>
      <LinkButton variant="primary" icon="plus" to="/new">
        New job
      </LinkButton>
    </>
  );
  return (
    <Screen title="Jobs" actions={useCan('admin') && actions}>
      <FilterBar search={search} tag={tag} state={state} />
      <Card flush>
        <Loaded of={jobs}>
          {({ items, next }) => (
            <>
              {items.length > 0 ? (
                <JobTable jobs={items} selected={selected} onSelect={setTicked} />
              ) : (
                <NoJobs isFiltered={Boolean(search || tag || state || after)} />
              )}
              <Pager after={after} next={next} onChange={(after) => setQuery({ after })} />
            </>
          )}
        </Loaded>
      </Card>
      <BulkBar names={selected} onClear={() => setTicked([])} />
    </Screen>
  );
}
