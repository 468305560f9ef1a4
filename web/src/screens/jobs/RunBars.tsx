import { path, type Run } from '../../api';
import { formatDuration, formatFullTime } from '../../lib/format';
import { navigate } from '../../lib/router';
import { RUN_STATES, useZone } from '../../ui';

export const BAR_COUNT = 20;
const LOWEST_PERCENT = 30;

export type RecentRun = Pick<Run, 'id' | 'state' | 'dry_run' | 'due_at'> & {
  duration_ms: number | null;
};

function inWords(runs: RecentRun[]): string {
  const counts = new Map<string, number>();
  for (const { state } of runs)
    counts.set(RUN_STATES[state].word, (counts.get(RUN_STATES[state].word) ?? 0) + 1);
  return `Last runs: ${[...counts].map(([word, count]) => `${count} ${word.toLowerCase()}`).join(', ') || 'none'}`;
}

/** The newest is on the right, and a bar is as high as its run was long. The job's page has the same runs for the keyboard. */
export function RunBars({ runs, zone: jobZone }: { runs: RecentRun[]; zone: string }) {
  const zone = useZone(jobZone);
  const longestMs = Math.max(1, ...runs.map((run) => run.duration_ms ?? 0));
  const heightOf = ({ duration_ms }: RecentRun) =>
    `${LOWEST_PERCENT + ((100 - LOWEST_PERCENT) * (duration_ms ?? 0)) / longestMs}%`;
  const describe = ({ state, dry_run, due_at, duration_ms }: RecentRun) =>
    [
      RUN_STATES[state].word,
      dry_run && 'dry run',
      duration_ms !== null && formatDuration(duration_ms),
      formatFullTime(Date.parse(due_at), zone),
    ]
      .filter(Boolean)
      .join(' · ');
  return (
    <div class="jobs-bars" role="img" aria-label={inWords(runs)}>
      {runs.map((run) => (
        <span
          key={run.id}
          class={`tone-${RUN_STATES[run.state].tone}`}
          style={{ '--height': heightOf(run) }}
          onPointerEnter={({ currentTarget }) => (currentTarget.title = describe(run))}
          onClick={() => navigate(path`/runs/${run.id}`)}
        />
      ))}
    </div>
  );
}
