import type { ComponentChildren } from 'preact';
import { api, path, useApi, type Job, type Page, type Run } from '../../api';
import {
  ActionButton,
  Badge,
  Card,
  Countdown,
  Icon,
  LinkButton,
  Loaded,
  Notice,
  Screen,
  Time,
} from '../../ui';
import { useQuery } from '../../lib/router';
import { Evidence, Outcome, PingAddress, Trial } from './Trial';
import type { Stored } from './types';

function Step({
  number,
  title,
  isDone,
  children,
}: {
  number: number;
  title: string;
  isDone: boolean;
  children: ComponentChildren;
}) {
  const heading = (
    <span class="row">
      <span class={`editor-step tone-${isDone ? 'good' : 'quiet'}`}>
        {isDone ? <Icon name="check" /> : number}
      </span>
      {title}
      {isDone && <span class="visually-hidden">, done</span>}
    </span>
  );
  return <Card title={heading}>{children}</Card>;
}

function SwitchOn({ job, hasWorked }: { job: Job; hasWorked: boolean }) {
  if (job.enabled)
    return (
      <Notice
        tone="good"
        title="It is switched on"
        actions={
          <LinkButton variant="primary" to={path`/jobs/${job.name}`}>
            Go to the job
          </LinkButton>
        }
      >
        {job.next_due_at ? (
          <p>
            Next: <Time at={job.next_due_at} zone={job.timezone} />,{' '}
            <Countdown at={job.next_due_at} />.
          </p>
        ) : (
          job.schedule_description
        )}
      </Notice>
    );
  return (
    <>
      <p>
        Until then,{' '}
        {job.kind === 'ping'
          ? 'a call that does not come is not noticed'
          : 'it runs only when someone asks'}
        . Its schedule: <strong>{job.schedule_description}</strong>.
      </p>
      <div class="row">
        <ActionButton
          variant={hasWorked ? 'primary' : 'plain'}
          icon="power"
          action={() => api.post(path`/jobs/${job.name}/enable`)}
        >
          Switch on
        </ActionButton>
        <LinkButton variant="ghost" to={path`/jobs/${job.name}`}>
          Leave it off
        </LinkButton>
      </div>
    </>
  );
}

/** What follows creating a job: try it, then switch it on. */
export function TryJob({ name }: { name: string }) {
  const options = { live: (run: Run) => run.job === name };
  const job = useApi<Job>(path`/jobs/${name}`, {}, options);
  const stored = useApi<Stored>(path`/jobs/${name}/definition`, {}, { live: false });
  const last = useApi<Page<Run>>(path`/jobs/${name}/runs`, { limit: 1 }, options).data?.items[0];
  // A run from before the job was changed proves nothing.
  const changedAfter = Number(useQuery().get('tried'));
  const run = last && last.id > changedAfter ? last : undefined;
  const hasWorked = run?.state === 'succeeded';
  const isOn = job.data?.enabled;
  return (
    <Screen
      title={name}
      badge={
        job.data && (
          <Badge tone={isOn ? 'good' : 'quiet'} icon="power">
            {isOn ? 'On' : 'Off'}
          </Badge>
        )
      }
      subtitle="The job is saved. Try it, then switch it on."
      back={{ to: '/jobs', label: 'Jobs' }}
    >
      <Loaded of={stored}>
        {(stored) => (
          <div class="stack editor">
            <Step
              number={1}
              title={'ping' in stored.form ? 'Connect it' : 'Try it'}
              isDone={hasWorked}
            >
              {'ping' in stored.form ? (
                <PingAddress name={name} />
              ) : (
                <Trial {...{ name, stored }} isNext={!hasWorked && !isOn} />
              )}
              {run && <Outcome run={run} />}
              <div>
                <LinkButton
                  small
                  icon="edit"
                  to={path`/jobs/${name}/edit`}
                  query={{ tried: last?.id ?? 0 }}
                >
                  Change the job
                </LinkButton>
              </div>
            </Step>
            <Step number={2} title="Switch it on" isDone={Boolean(isOn)}>
              <Loaded of={job}>{(job) => <SwitchOn {...{ job, hasWorked }} />}</Loaded>
            </Step>
            {run && <Evidence key={run.id} id={run.id} />}
          </div>
        )}
      </Loaded>
    </Screen>
  );
}
