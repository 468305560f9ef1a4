import { formatDuration, plural } from '../../lib/format';
import { Badge, StateBadge, Time } from '../../ui';
import { collisionWords } from './looks';
import type { Bar } from './types';

function Extent({ bar }: { bar: Bar }) {
  if (bar.count > 1)
    return (
      <>
        {plural(bar.count, 'run')}, <Time at={bar.from} /> to <Time at={bar.to} />
      </>
    );
  const ms = Date.parse(bar.to) - Date.parse(bar.from);
  return (
    <>
      <Time at={bar.from} seconds />
      {ms > 0 && `, for ${bar.state === 'planned' ? 'about ' : ''}${formatDuration(ms)}`}
    </>
  );
}

export function BarDetails({ job, bar }: { job: string; bar: Bar }) {
  const planned = bar.state === 'planned' ? bar : undefined;
  return (
    <>
      <div class="row">
        {bar.state === 'planned' ? (
          <Badge icon="clock">Coming</Badge>
        ) : (
          <StateBadge state={bar.state} />
        )}
        {planned?.collision && <Badge icon="bolt">Collides</Badge>}
        {planned?.peak && (
          <Badge tone="warn" icon="sun">
            Peak hours
          </Badge>
        )}
      </div>
      <p>
        <Extent bar={bar} />
      </p>
      {planned?.collision && (
        <p class="muted">
          {job} {collisionWords(job, planned.collision.job, planned.collision.over)}.
        </p>
      )}
    </>
  );
}
