import { path, type Run } from '../../api';
import { formatNumber } from '../../lib/format';
import {
  Ago,
  Card,
  Countdown,
  JOB_KINDS,
  Link,
  Progress,
  RUN_STATES,
  RunDuration,
  Time,
} from '../../ui';
import { isBuiltIn } from '../job/types';
import { Item } from './Item';
import type { OverviewData } from './types';

const SHOWN_QUEUED = 3;
const SHOWN_FINISHED = 5;

const lookOf = (run: Run) => ({
  ...RUN_STATES[run.state],
  word: RUN_STATES[run.state].word + (run.dry_run ? ' as a dry run' : ''),
  name: run.job,
  to: path`/runs/${run.id}`,
});

export function Going({ overview: { running, queued, runs } }: { overview: OverviewData }) {
  const counts = `${formatNumber(runs.running)} running, ${formatNumber(runs.queued)} queued`;
  return (
    <Card
      title="Right now"
      actions={runs.running + runs.queued > 0 && <Link to="/queue">{counts}</Link>}
      flush
    >
      <ul class="overview-list">
        {running.map((run) => (
          <Item
            key={run.id}
            {...lookOf(run)}
            word={
              <>
                {lookOf(run).word} for <RunDuration run={run} />
              </>
            }
          >
            {run.progress ? <Progress progress={run.progress} /> : run.message}
          </Item>
        ))}
        {queued.slice(0, SHOWN_QUEUED).map((run) => (
          <Item key={run.id} {...lookOf(run)}>
            {run.progress ? <Progress progress={run.progress} /> : run.message}
          </Item>
        ))}
        {running.length + queued.length === 0 && (
          <li class="overview-item muted">Nothing is running.</li>
        )}
      </ul>
    </Card>
  );
}

export function Finished({ overview }: { overview: OverviewData }) {
  const runs = overview.finished.filter(
    (run) => !isBuiltIn({ name: run.job }) || run.state !== 'succeeded',
  );
  if (runs.length === 0) return null;
  return (
    <Card title="Just finished" actions={<Link to="/runs">All history</Link>} flush>
      <ul class="overview-list">
        {runs.slice(0, SHOWN_FINISHED).map((run) => (
          <Item key={run.id} {...lookOf(run)} aside={<Ago at={run.finished_at} />} />
        ))}
      </ul>
    </Card>
  );
}

export function Upcoming({ overview: { upcoming, paused } }: { overview: OverviewData }) {
  return (
    <Card title="Up next" actions={<Link to="/timeline">Whole timeline</Link>} flush>
      <ul class="overview-list">
        {upcoming.map((job) => (
          <Item
            key={job.name}
            icon={JOB_KINDS[job.kind ?? 'command'].icon}
            tone="quiet"
            name={job.name}
            to={path`/jobs/${job.name}`}
            aside={
              <>
                <strong>
                  {paused ? 'Paused' : <Countdown at={job.next_due_at} zone={job.timezone} />}
                </strong>
                <Time at={job.next_due_at} zone={job.timezone} />
              </>
            }
          >
            {job.schedule_description}
          </Item>
        ))}
        {upcoming.length === 0 && (
          <li class="overview-item muted">No job that is switched on has a time ahead.</li>
        )}
      </ul>
    </Card>
  );
}
