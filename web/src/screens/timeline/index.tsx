import './timeline.css';

import { useApi, useCan } from '../../api';
import { setQuery, useQuery } from '../../lib/router';
import { useDebounced } from '../../lib/useDebounced';
import {
  Button,
  Card,
  Empty,
  Link,
  Loaded,
  Pager,
  Screen,
  SearchField,
  Segmented,
  Time,
} from '../../ui';
import { Chart } from './Chart';
import { Collisions } from './Collisions';
import type { TimelinePage } from './types';

const DEFAULT_SPAN = '24h';
const SPANS = [
  { value: '1h', label: 'Hour' },
  { value: '6h', label: '6 h' },
  { value: DEFAULT_SPAN, label: 'Day' },
  { value: '7d', label: 'Week' },
];

/** Half a period earlier or later, so that the eye keeps its place. */
function shift({ from, to }: TimelinePage, direction: -1 | 1) {
  const ms = Date.parse(from) + (direction * (Date.parse(to) - Date.parse(from))) / 2;
  setQuery({ from: new Date(ms).toISOString().replace(/\.\d+/, ''), after: '' });
}

function NoRows({ isFiltered, hasMore }: { isFiltered: boolean; hasMore: boolean }) {
  if (hasMore)
    return (
      <Empty icon="timeline" title="None of these jobs runs in this period">
        There are more jobs on the next page.
      </Empty>
    );
  if (!isFiltered)
    return (
      <Empty icon="timeline" title="Nothing runs in this period">
        Jobs appear here once they have run, or are switched on and have a schedule.
      </Empty>
    );
  return (
    <Empty
      title="No such job runs in this period"
      actions={<Button onClick={() => setQuery({ search: '', after: '' })}>Show all jobs</Button>}
    />
  );
}

export function Timeline() {
  const query = useQuery();
  const filter = (key: string) => query.get(key) ?? '';
  const [search, from, after] = [filter('search'), filter('from'), filter('after')];
  const span = filter('span') || DEFAULT_SPAN;
  const timeline = useApi<TimelinePage>('/timeline', {
    search: useDebounced(search.trim()),
    from,
    span,
    after,
  });
  const { data } = timeline;
  const isAdmin = useCan('admin');
  return (
    <Screen
      title="Timeline"
      subtitle={
        data ? (
          <>
            <Time at={data.from} /> to <Time at={data.to} />
          </>
        ) : (
          'Past and coming runs'
        )
      }
    >
      <div class="row">
        <SearchField
          label="Search names and tags"
          value={search}
          onChange={(value) => setQuery({ search: value, after: '' })}
        />
        <span class="grow wide-only" />
        <Segmented
          label="Period"
          options={SPANS}
          value={span}
          onChange={(value) => setQuery({ span: value === DEFAULT_SPAN ? '' : value, after: '' })}
        />
        <div class="row chart-steps">
          <Button icon="left" label="Earlier" onClick={() => data && shift(data, -1)} />
          <Button onClick={() => setQuery({ from: '', after: '' })}>Now</Button>
          <Button icon="right" label="Later" onClick={() => data && shift(data, 1)} />
        </div>
      </div>
      <Card flush>
        <Loaded of={timeline}>
          {(page) => (
            <>
              {page.items.length ? (
                <Chart page={page} />
              ) : (
                <NoRows isFiltered={Boolean(search)} hasMore={page.next !== null} />
              )}
              <Pager
                after={after}
                next={page.next}
                onChange={(cursor) => setQuery({ after: cursor })}
              />
            </>
          )}
        </Loaded>
      </Card>
      {data && <Collisions collisions={data.collisions} />}
      {isAdmin && data?.peak.length === 0 && data.items.length > 0 && (
        <p class="muted small">
          To see your busiest hours here, add a <Link to="/settings/calendars">calendar</Link> named
          “peak”.
        </p>
      )}
    </Screen>
  );
}
