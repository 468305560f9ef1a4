import { path, type Run } from '../../api';
import { formatDuration, formatFullTime } from '../../lib/format';
import { navigate } from '../../lib/router';
import { RUN_STATES, useZone, type Tone } from '../../ui';

export const BAR_COUNT = 20;

/** In pixels. */
const [STEP, WIDTH, LOWEST, HEIGHT] = [8, 6, 5, 18];

export type RecentRun = Pick<Run, 'id' | 'state' | 'dry_run' | 'due_at'> & {
  duration_ms: number | null;
};

function inWords(runs: RecentRun[]): string {
  const counts = new Map<string, number>();
  for (const { state } of runs)
    counts.set(RUN_STATES[state].word, (counts.get(RUN_STATES[state].word) ?? 0) + 1);
  return `Last runs: ${[...counts].map(([word, count]) => `${count} ${word.toLowerCase()}`).join(', ') || 'none'}`;
}

/** One path for each tone, since a page has hundreds of bars. The newest is on the right. */
function shapesOf(runs: RecentRun[]): Map<Tone, string> {
  const longestMs = Math.max(1, ...runs.map((run) => run.duration_ms ?? 0));
  const shapes = new Map<Tone, string>();
  runs.forEach(({ state, duration_ms }, index) => {
    const { tone } = RUN_STATES[state];
    const part = (bottom: number, height: number) =>
      `M${(BAR_COUNT - 1 - index) * STEP} ${bottom}h${WIDTH}v${-height}h${-WIDTH}z`;
    const height = LOWEST + Math.round(((HEIGHT - LOWEST) * (duration_ms ?? 0)) / longestMs);
    // A failure differs by more than its colour.
    const bar =
      tone === 'bad' ? part(HEIGHT, 4) + part(HEIGHT - 6, HEIGHT - 6) : part(HEIGHT, height);
    shapes.set(tone, (shapes.get(tone) ?? '') + bar);
  });
  return shapes;
}

function describe({ state, dry_run, due_at, duration_ms }: RecentRun, zone: string): string {
  const parts = [
    RUN_STATES[state].word,
    dry_run && 'dry run',
    duration_ms !== null && formatDuration(duration_ms),
    formatFullTime(Date.parse(due_at), zone),
  ];
  return parts.filter(Boolean).join(' · ');
}

/** The job's page has the same runs for the keyboard. */
export function RunBars({ runs, zone: jobZone }: { runs: RecentRun[]; zone: string }) {
  const zone = useZone(jobZone);
  const runAt = (event: MouseEvent) => runs[BAR_COUNT - 1 - Math.floor(event.offsetX / STEP)];
  function explain(event: MouseEvent & { currentTarget: HTMLElement }) {
    const run = runAt(event);
    event.currentTarget.title = run ? describe(run, zone) : '';
  }
  function open(event: MouseEvent) {
    const run = runAt(event);
    if (run) navigate(path`/runs/${run.id}`);
  }
  return (
    <div
      class="jobs-bars"
      role="img"
      aria-label={inWords(runs)}
      onPointerMove={explain}
      onClick={open}
    >
      <svg width={BAR_COUNT * STEP} height={HEIGHT} aria-hidden="true">
        {[...shapesOf(runs)].map(([tone, shape]) => (
          <path key={tone} class={`tone-${tone}`} d={shape} />
        ))}
      </svg>
    </div>
  );
}
