import './run.css';

import { api, path, useApi, useCan } from '../../api';
import {
  ActionButton,
  Badge,
  Card,
  ConfirmButton,
  Empty,
  ErrorState,
  LinkButton,
  Loading,
  Screen,
  StateBadge,
} from '../../ui';
import { DryRunDeletions, Question } from './Confirmation';
import { Attempts, Errors, Files } from './Details';
import { Log } from './log';
import { Outcome, Summary } from './Summary';
import type { WholeRun } from './types';

const RETRIABLE = ['failed', 'timed_out', 'cancelled', 'finished_with_errors'];

function Actions({ run }: { run: WholeRun }) {
  const act = (verb: string) => () => api.post(path`/runs/${run.id}/${verb}`);
  if (RETRIABLE.includes(run.state))
    return (
      <ActionButton
        variant="primary"
        icon="retry"
        action={act('retry')}
        done="The run is queued again."
      >
        Retry
      </ActionButton>
    );
  if (run.state !== 'running' && run.state !== 'queued') return null;
  const isRunning = run.state === 'running';
  return (
    <ConfirmButton
      variant="danger"
      icon="stop"
      question={`Cancel run ${run.id}?`}
      consequence={
        isRunning
          ? 'Its work stops where it is, and what it has done so far stays. You can retry it afterwards.'
          : 'It is taken out of the queue. You can retry it afterwards.'
      }
      submit={isRunning ? 'Stop it' : 'Take it out'}
      action={act('cancel')}
      done={isRunning ? 'The run is being stopped.' : 'The run is cancelled.'}
    >
      Cancel run
    </ConfirmButton>
  );
}

function Shown({ run }: { run: WholeRun }) {
  const [canOperate, isAdmin] = [useCan('operator'), useCan('admin')];
  const hasStarted = run.attempt > 0;
  return (
    <Screen
      title={`Run ${run.id} of ${run.job}`}
      back={{ to: path`/jobs/${run.job}`, label: run.job }}
      badge={
        <>
          <StateBadge state={run.state} />
          {run.dry_run && (
            <Badge tone="busy" icon="flask">
              Dry run
            </Badge>
          )}
        </>
      }
      actions={canOperate && <Actions run={run} />}
    >
      {run.state === 'needs_confirmation' ? (
        <Question key={run.message} run={run} />
      ) : (
        <Outcome run={run} />
      )}
      <Summary run={run} />
      {canOperate && run.dry_run && run.has_files && Boolean(run.counts.deleted) && (
        <DryRunDeletions run={run} />
      )}
      {run.error_count > 0 && <Errors run={run} />}
      {(hasStarted || !run.finished_at) && <Log run={run} />}
      {run.earlier_attempts.length > 0 && <Attempts run={run} />}
      {isAdmin && run.has_files && <Files run={run} />}
    </Screen>
  );
}

export function RunScreen({ id }: { id: string }) {
  const isNumber = /^\d+$/.test(id);
  const { data, error, reload } = useApi<WholeRun>(
    isNumber ? path`/runs/${id}` : null,
    {},
    { live: (run) => run.id === Number(id) },
  );
  if (data) return <Shown run={data} />;
  const isGone = !isNumber || error?.code === 'not_found';
  return (
    <Screen title={`Run ${id}`} back={{ to: '/runs', label: 'History' }}>
      {isGone ? (
        <Card>
          <Empty
            icon="history"
            title="There is no such run"
            actions={<LinkButton to="/runs">See the history</LinkButton>}
          >
            Old runs are removed after a while, so a link to one can outlive it.
          </Empty>
        </Card>
      ) : error ? (
        <ErrorState error={error} retry={reload} />
      ) : (
        <Loading />
      )}
    </Screen>
  );
}
