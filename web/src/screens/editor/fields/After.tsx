import { useId } from 'preact/hooks';
import { useApi, type Job, type Page } from '../../../api';
import { useDebounced } from '../../../lib/useDebounced';
import { Button, TextField } from '../../../ui';
import { useKey, type KeyProps } from '../context';
import { isMapping, isScalar, itemsOf, textOf } from '../form';
import type { Value } from '../types';
import { Pick } from './Plain';
import { Rows, useRows } from './Rows';

const OUTCOMES = { failure: 'has failed', always: 'has ended, however' };

interface Leader {
  job: string;
  on: string;
}

export const isLeader = (value: Value) =>
  isMapping(value)
    ? Object.entries(value).every(([name, each]) => ['job', 'on'].includes(name) && isScalar(each))
    : isScalar(value);

function leaderOf(value: Value): Leader {
  const { job, on } = isMapping(value) ? value : { job: value, on: '' };
  return { job: textOf(job), on: on === 'success' ? '' : textOf(on) };
}

function JobName({
  label,
  value,
  onChange,
}: {
  label: string;
  value: string;
  onChange: (name: string) => void;
}) {
  const id = useId();
  const search = useDebounced(value);
  const jobs = useApi<Page<Job>>('/jobs', { search, limit: 10 }, { live: false });
  return (
    <div>
      <TextField {...{ label, value, onChange }} hideLabel placeholder="Job" list={id} />
      <datalist id={id}>
        {jobs.data?.items.map(({ name }) => (
          <option key={name} value={name} />
        ))}
      </datalist>
    </div>
  );
}

export function AfterField(props: KeyProps) {
  const { value, change, field } = useKey(props);
  const { rows, add } = useRows(
    () => itemsOf(value).map(leaderOf),
    (leaders) => {
      const named = leaders.filter(({ job }) => job).map(({ job, on }) => (on ? { job, on } : job));
      change(named.length ? named : undefined);
    },
  );
  return (
    <Rows {...field} add="Add a job" onAdd={() => add({ job: '', on: '' })}>
      {rows.map(({ id, item, change, remove }, index) => (
        <div key={id} class="editor-pair">
          <JobName
            label={`Job ${index + 1}`}
            value={item.job}
            onChange={(job) => change({ ...item, job })}
          />
          <Pick
            label={`Outcome ${index + 1}`}
            hideLabel
            blank="has succeeded"
            options={OUTCOMES}
            value={item.on}
            onChange={(on) => change({ ...item, on })}
          />
          <Button
            variant="ghost"
            icon="trash"
            label={`Remove ${item.job || 'this row'}`}
            onClick={remove}
          />
        </div>
      ))}
    </Rows>
  );
}
