import { formatNumber, plural } from '../../lib/format';
import { Card, JobLink, Table, Time } from '../../ui';
import { collisionWords } from './looks';
import type { Collision, TimelinePage } from './types';

/** Two jobs that collide each tell of it. */
function withoutMirrors(items: Collision[]): Collision[] {
  const mirrors = (one: Collision, other: Collision) =>
    one.job === other.with && one.with === other.job && one.over === other.over;
  return items.filter(
    (item, index) => !items.slice(0, index).some((other) => mirrors(item, other)),
  );
}

export function Collisions({ collisions }: Pick<TimelinePage, 'collisions'>) {
  const { items, jobs, jobs_examined, all_examined } = collisions;
  const limit = all_examined
    ? ''
    : `Only ${formatNumber(jobs_examined)} jobs were compared: those on this page, and those that are due next.`;
  if (jobs === 0)
    return limit ? <p class="muted small">No collisions were found. {limit}</p> : null;
  return (
    <Card
      flush
      title={`${plural(jobs, 'job')} will collide`}
      subtitle={`Runs that need the same lock or slot take turns, so one starts late. ${jobs > items.length ? `Only the first ${items.length} are listed.` : ''} ${limit}`}
    >
      <Table
        label="Collisions"
        rows={withoutMirrors(items)}
        rowKey={({ job }) => job}
        columns={[
          {
            title: 'What happens',
            cell: (each) => (
              <span>
                <JobLink name={each.job} /> {collisionWords(each.job, each.with, each.over)}
              </span>
            ),
          },
          { title: 'First at', narrow: true, cell: ({ at }) => <Time at={at} /> },
          { title: 'Runs', narrow: true, align: 'end', cell: ({ count }) => formatNumber(count) },
        ]}
      />
    </Card>
  );
}
