import { apiUrl, useApi, type Page, type Run } from '../../api';
import { sentence } from '../../lib/format';
import { useFilter, useQuery } from '../../lib/router';
import {
  Button,
  Card,
  DownloadButton,
  Empty,
  LinkButton,
  Loaded,
  Pager,
  Prose,
  Screen,
  useZone,
} from '../../ui';
import { changeFilter, FILTER_KEYS, Filters, type Filter } from './Filters';
import { RunsTable } from './RunsTable';

const PAGE_RUNS = 50;

const filterOf = (value: (key: string) => string) =>
  Object.fromEntries(FILTER_KEYS.map((key) => [key, value(key)])) as Filter;

export function History() {
  const query = useQuery();
  const filter = filterOf((key) => query.getAll(key).join(','));
  const [after, setAfter] = useFilter('after');
  const zone = useZone();
  const runs = useApi<Page<Run>>(
    '/runs',
    { ...filter, zone, after, limit: PAGE_RUNS },
    { live: ({ job }) => !filter.job || job === filter.job },
  );
  const isFiltered = Object.values(filter).some(Boolean);
  const clear = (
    <Button icon="close" onClick={() => changeFilter(filterOf(() => ''))}>
      Clear filters
    </Button>
  );
  const empty =
    isFiltered || after ? (
      <Empty title="No runs match">Try a longer period or fewer filters.</Empty>
    ) : (
      <Empty
        icon="history"
        title="Nothing has run yet"
        actions={<LinkButton to="/jobs">See the jobs</LinkButton>}
      >
        Every run appears here, and so does every time that was skipped or missed.
      </Empty>
    );
  const isRefused = runs.error?.code === 'invalid' || runs.error?.code === 'not_found';
  return (
    <Screen
      title="History"
      subtitle="Every run, and every time that was skipped or missed."
      actions={
        <>
          {isFiltered && clear}
          {!isRefused && (
            <DownloadButton href={apiUrl('/history.csv', { ...filter, zone })}>
              Download CSV
            </DownloadButton>
          )}
        </>
      }
    >
      <Filters filter={filter} />
      <Card flush>
        {runs.error && isRefused ? (
          <div role="alert">
            <Empty icon="warning" tone="warn" title="Check the filters">
              <Prose text={sentence(runs.error.message)} />
            </Empty>
          </div>
        ) : (
          <Loaded of={runs}>
            {({ items, next }) => (
              <>
                <RunsTable runs={items} empty={empty} />
                <Pager after={after} next={next} onChange={setAfter} />
              </>
            )}
          </Loaded>
        )}
      </Card>
    </Screen>
  );
}
