import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import { useCan } from '../../api';
import { navigate } from '../../lib/router';
import { queryString } from '../../lib/url';
import { Button, Dialog, Icon, type IconName } from '../../ui';
import { Backfill, Pause, PingAddress, Remove, Skip, type TaskProps } from './tasks';
import { isBuiltIn, type WholeJob } from './types';

interface Choice {
  label: string;
  hint: string;
  icon: IconName;
  choose: () => void;
}

/** The list of the rarer things to do with a job. */
export function More({ job }: { job: WholeJob }) {
  const canDefine = useCan('admin') && !isBuiltIn(job);
  const [shown, show] = useState<'list' | { Task: (props: TaskProps) => ComponentChildren } | null>(
    null,
  );
  const open = (Task: (props: TaskProps) => ComponentChildren) => () => show({ Task });
  const choices: (Choice | false)[] = [
    !job.paused_alone && {
      label: 'Pause',
      hint: 'Skip its due times for a while',
      icon: 'pause',
      choose: open(Pause),
    },
    job.next_due_at !== null && {
      label: 'Skip the next run',
      hint: 'Leave out only one',
      icon: 'skip',
      choose: open(Skip),
    },
    job.schedule !== null &&
      job.kind !== 'ping' && {
        label: 'Make up for past runs',
        hint: 'Backfill a period that was missed',
        icon: 'history',
        choose: open(Backfill),
      },
    canDefine &&
      job.kind === 'ping' && {
        label: 'Ping address',
        hint: 'Where the work reports in',
        icon: 'pulse',
        choose: open(PingAddress),
      },
    canDefine && {
      label: 'Duplicate',
      hint: 'Start a new job from this one',
      icon: 'copy',
      choose: () => navigate(`/new${queryString({ copy: job.name })}`),
    },
    canDefine &&
      !job.source && {
        label: 'Remove',
        hint: 'Its history stays',
        icon: 'trash',
        choose: open(Remove),
      },
  ];
  return (
    <>
      <Button icon="more" label="More actions" onClick={() => show('list')} />
      {shown === 'list' && (
        <Dialog title={job.name} onClose={() => show((now) => (now === 'list' ? null : now))}>
          <div class="job-choices">
            {choices.map(
              (choice) =>
                choice && (
                  <button key={choice.label} type="button" onClick={choice.choose}>
                    <Icon name={choice.icon} />
                    <span>
                      <strong>{choice.label}</strong>
                      <span class="toggle-hint">{choice.hint}</span>
                    </span>
                  </button>
                ),
            )}
          </div>
        </Dialog>
      )}
      {shown && shown !== 'list' && <shown.Task job={job} onClose={() => show(null)} />}
    </>
  );
}
