import { path, useCan, type Job, type Run } from '../../api';
import { plural, sentence } from '../../lib/format';
import { Ago, Card, Icon, Link, LinkButton, Notice, RUN_STATES } from '../../ui';
import { RunNowButton } from '../jobs/RunNowButton';
import { Item } from './Item';
import type { OverviewData } from './types';

function Asking({ run }: { run: Run }) {
  const to = path`/runs/${run.id}`;
  return (
    <Item
      {...RUN_STATES[run.state]}
      name={run.job}
      to={to}
      aside={<Ago at={run.started_at} />}
      action={
        useCan('operator') && (
          <LinkButton small variant="primary" to={to} label={`Review ${run.job}`}>
            Review
          </LinkButton>
        )
      }
    >
      {run.message && sentence(run.message)}
    </Item>
  );
}

/** Its last run is a newer one while that is going. */
function Failing({ job }: { job: Job }) {
  const run = job.last_run;
  if (!run?.finished_at)
    return (
      <Item
        {...RUN_STATES.failed}
        word="Failed last time"
        name={job.name}
        to={path`/jobs/${job.name}`}
      >
        Another run is under way.
      </Item>
    );
  return (
    <Item
      {...RUN_STATES[run.state]}
      name={job.name}
      to={path`/runs/${run.id}`}
      aside={<Ago at={run.finished_at} />}
      action={<RunNowButton job={job}>Run again</RunNowButton>}
    >
      {run.message ?? plural(run.error_count, 'error')}
    </Item>
  );
}

const Overdue = ({ job }: { job: Job }) => (
  <Item icon="clock" tone="warn" word="Overdue" name={job.name} to={path`/jobs/${job.name}`}>
    {job.overdue}
  </Item>
);

const Broken = ({ job }: { job: Job }) => (
  <Item
    icon="warning"
    tone="bad"
    word="Cannot be used"
    name={job.name}
    to={path`/jobs/${job.name}`}
  >
    {sentence(job.error ?? '')}
  </Item>
);

function AllWell() {
  return (
    <Card>
      <div class="overview-well tone-good">
        <span class="overview-icon">
          <Icon name="check" />
        </span>
        <div>
          <h2>Nothing needs you</h2>
          <p class="muted">No job is failing, overdue or waiting for an answer.</p>
        </div>
      </div>
    </Card>
  );
}

export function Attention({ overview }: { overview: OverviewData }) {
  const { asking, failing, overdue, broken, problems, jobs, runs } = overview;
  const hasItems = [asking, failing, overdue, broken].some((list) => list.length > 0);
  if (!hasItems && problems.length === 0) return <AllWell />;
  const links = (
    <>
      {runs.needs_confirmation > asking.length && (
        <Link to="/runs" query={{ status: 'needs_confirmation' }}>
          All {plural(runs.needs_confirmation, 'question')}
        </Link>
      )}
      {jobs.failing > failing.length && (
        <Link to="/jobs" query={{ state: 'failing' }}>
          All {plural(jobs.failing, 'failing job')}
        </Link>
      )}
    </>
  );
  return (
    <>
      {problems.length > 0 && (
        <Notice tone="warn">
          {problems.map((problem) => (
            <p key={problem}>{sentence(problem)}</p>
          ))}
        </Notice>
      )}
      {hasItems && (
        <Card title="Needs you" actions={links} flush>
          <ul class="overview-list">
            {asking.map((run) => (
              <Asking key={run.id} run={run} />
            ))}
            {broken.map((job) => (
              <Broken key={`broken ${job.name}`} job={job} />
            ))}
            {failing.map((job) => (
              <Failing key={`failing ${job.name}`} job={job} />
            ))}
            {overdue.map((job) => (
              <Overdue key={`overdue ${job.name}`} job={job} />
            ))}
          </ul>
        </Card>
      )}
    </>
  );
}
