import type { RunState } from '../../api';
import { capitalised, formatBytes, formatDuration, formatNumber } from '../../lib/format';
import { Card, Facts, Notice, Progress, Prose, RUN_STATES, RunDuration, Time } from '../../ui';
import type { WholeRun } from './types';
import { TRIGGERS } from './words';

/** A later start than this is worth a mention. */
const LATE_MS = 2000;

const HEADLINES: Partial<Record<RunState, string>> = {
  queued: 'It is waiting',
  failed: 'Why it failed',
  timed_out: 'It took too long and was stopped',
  finished_with_errors: 'It got to its end, but with errors',
  cancelled: 'Why it was cancelled',
  skipped: 'Why it was skipped',
  missed: 'Why it was missed',
};

/** What became of the run, ahead of all else. */
export function Outcome({ run }: { run: WholeRun }) {
  const { tone, icon } = RUN_STATES[run.state];
  const message = run.message ?? run.errors[0];
  if (run.dry_run && run.state === 'succeeded')
    return (
      <Notice tone="busy" icon="flask" title="A dry run: it shows what a real run would do">
        <p class="run-message">{message}</p>
      </Notice>
    );
  if (!message) return null;
  return (
    <Notice tone={tone} icon={icon} title={HEADLINES[run.state]}>
      <p class="run-message">{run.state === 'queued' ? <Prose text={message} /> : message}</p>
    </Notice>
  );
}

export function Counts({ counts }: { counts: Record<string, number> }) {
  return (
    <dl class="run-counts">
      {Object.entries(counts).map(([name, count]) => (
        <div key={name} class={count ? undefined : 'muted'}>
          <dt>{capitalised(name.replaceAll('_', ' '))}</dt>
          <dd>{formatNumber(count)}</dd>
        </div>
      ))}
    </dl>
  );
}

function factsOf(run: WholeRun) {
  const time = (at: string | null) => at && <Time at={at} zone={run.timezone} seconds />;
  const lateMs = run.started_at ? Date.parse(run.started_at) - Date.parse(run.due_at) : 0;
  const isStretch = run.count > 1;
  return {
    [isStretch ? 'First due' : 'Due']: time(run.due_at),
    'Last due': isStretch && time(run.last_due_at),
    'Due times': isStretch && formatNumber(run.count),
    Started: run.started_at && (
      <>
        {time(run.started_at)}
        {lateMs > LATE_MS && <div class="muted small">{formatDuration(lateMs)} late</div>}
      </>
    ),
    Ended: run.started_at && time(run.finished_at),
    [run.finished_at ? 'Took' : 'Running for']: run.started_at &&
      (run.finished_at !== null || run.state === 'running') && <RunDuration run={run} />,
    Trigger: TRIGGERS[run.trigger],
    Node: run.node,
    Attempt: run.attempt > 1 && run.attempt,
    'Exit code': run.exit_code,
    'Chunks done': run.chunks_done > 1 && formatNumber(run.chunks_done),
    'CPU time': run.cpu_seconds > 0 && formatDuration(run.cpu_seconds * 1000),
    Memory: run.peak_memory_bytes > 0 && formatBytes(run.peak_memory_bytes),
  };
}

export function Summary({ run }: { run: WholeRun }) {
  const isUnderWay =
    run.state !== 'needs_confirmation' && run.progress?.done !== run.progress?.total;
  return (
    <Card>
      {isUnderWay && run.state !== 'succeeded' && <Progress progress={run.progress} />}
      {Object.keys(run.counts).length > 0 && <Counts counts={run.counts} />}
      <Facts facts={factsOf(run)} />
    </Card>
  );
}
