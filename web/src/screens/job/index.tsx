import './job.css';

import { api, path, useApi, useCan, type Page, type Run } from '../../api';
import { sentence } from '../../lib/format';
import {
  ActionButton,
  Badge,
  Card,
  Empty,
  ErrorState,
  Icon,
  JOB_KINDS,
  LinkButton,
  Loaded,
  Loading,
  Notice,
  Prose,
  Screen,
  Tag,
  Time,
} from '../../ui';
import { RunsTable } from '../history/RunsTable';
import { Actions } from './Actions';
import { Changes } from './Changes';
import { Schedule } from './Schedule';
import { Trends } from './Trends';
import { isBuiltIn, type Times, type WholeJob } from './types';
import { Why } from './Why';

const LISTED_RUNS = 10;
const PLOTTED_RUNS = 200;
const BACK = { to: '/jobs', label: 'Jobs' };

function Notices({ job }: { job: WholeJob }) {
  const [canOperate, isAdmin] = [useCan('operator'), useCan('admin')];
  const resume = () => api.post(path`/jobs/${job.name}/resume`);
  return (
    <>
      {job.error && (
        <Notice tone="bad" title="This job cannot run">
          {sentence(job.error)}
        </Notice>
      )}
      {isAdmin && !job.enabled && !job.last_run && !job.error && (
        <Notice
          icon="power"
          title="This job is off, and has not run yet"
          actions={
            <LinkButton small to={path`/jobs/${job.name}/try`}>
              Try it, then switch it on
            </LinkButton>
          }
        />
      )}
      {job.overdue && (
        <Notice tone="warn" title="Overdue">
          <Prose text={sentence(job.overdue)} />
        </Notice>
      )}
      {job.paused && (
        <Notice
          tone="warn"
          icon="pause"
          title={job.paused_alone ? 'This job is paused' : 'Everything is paused'}
          actions={
            canOperate &&
            (job.paused_alone ? (
              <ActionButton small icon="play" action={resume} done="Resumed.">
                Resume
              </ActionButton>
            ) : (
              <LinkButton small to="/">
                Go to the overview
              </LinkButton>
            ))
          }
        >
          Its due times are skipped until{' '}
          {job.paused_until ? (
            <Time at={job.paused_until} zone={job.timezone} />
          ) : (
            'someone resumes it'
          )}
          .
        </Notice>
      )}
      {isBuiltIn(job) && (
        <Notice>This job is part of Duly. It removes old runs, logs and files.</Notice>
      )}
      {job.source && !isBuiltIn(job) && (
        <Notice icon="file">
          This job is managed by the file <code>{job.source}</code>. You can run and pause it here;
          to change it, edit that file.
        </Notice>
      )}
    </>
  );
}

function Subtitle({ job }: { job: WholeJob }) {
  const kind = job.kind && JOB_KINDS[job.kind];
  return (
    <div class="row">
      {job.description && <span>{job.description}</span>}
      {kind && (
        <Tag>
          <Icon name={kind.icon} /> {kind.word}
        </Tag>
      )}
      {[job.tags ?? []].flat().map((tag) => (
        <Tag key={tag}>{tag}</Tag>
      ))}
    </div>
  );
}

function Missing({ name, message }: { name: string; message: string }) {
  return (
    <Card>
      <Empty
        icon="jobs"
        title="Not found"
        actions={
          <LinkButton to="/runs" query={{ job: name }}>
            Look for its past runs
          </LinkButton>
        }
      >
        {sentence(message)} The history of a removed job stays.
      </Empty>
    </Card>
  );
}

export function JobScreen({ name }: { name: string }) {
  const options = { live: (run: Run) => run.job === name };
  const { data: job, error, reload } = useApi<WholeJob>(path`/jobs/${name}`, {}, options);
  const times = useApi<Times>(path`/jobs/${name}/times`, { limit: PLOTTED_RUNS }, options);
  const runs = useApi<Page<Run>>(path`/jobs/${name}/runs`, { limit: LISTED_RUNS }, options);
  const [canOperate, isAdmin] = [useCan('operator'), useCan('admin')];
  if (!job)
    return (
      <Screen title={name} back={BACK}>
        {error?.code === 'not_found' ? (
          <Missing name={name} message={error.message} />
        ) : error ? (
          <ErrorState error={error} retry={reload} />
        ) : (
          <Loading />
        )}
      </Screen>
    );
  const neverRan = (
    <Empty icon="history" title="It has not run yet">
      {canOperate && job.kind !== 'ping' && 'To try it without waiting, use Run now.'}
    </Empty>
  );
  return (
    <Screen
      title={name}
      back={BACK}
      badge={!job.enabled && <Badge icon="power">Off</Badge>}
      subtitle={<Subtitle job={job} />}
      actions={canOperate && <Actions job={job} />}
    >
      <Notices job={job} />
      <div class="job-pair">
        <Schedule job={job} next={times.data?.next} />
        <Why job={job} />
      </div>
      {times.data && times.data.past.length > 1 && (
        <Trends times={times.data} zone={job.timezone} />
      )}
      <Card
        flush
        title="Last runs"
        actions={
          <LinkButton small variant="ghost" icon="history" to="/runs" query={{ job: name }}>
            All runs
          </LinkButton>
        }
      >
        <Loaded of={runs}>
          {({ items }) => <RunsTable runs={items} zone={job.timezone} empty={neverRan} />}
        </Loaded>
      </Card>
      {isAdmin && <Changes job={job} />}
    </Screen>
  );
}
