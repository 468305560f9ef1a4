import { useEffect, useRef, useState } from 'preact/hooks';
import { useApi, type Job, type Page, type RunState } from '../../api';
import { setQuery } from '../../lib/router';
import { useDebounced } from '../../lib/useDebounced';
import { RUN_STATES, Select, TextField } from '../../ui';

export const FILTER_KEYS = ['job', 'status', 'node', 'from', 'to'] as const;
export type Filter = Record<(typeof FILTER_KEYS)[number], string>;

const SUGGESTED_JOBS = 20;

const STATUSES = [
  { value: '', label: 'Any status' },
  { value: 'failed,timed_out,finished_with_errors,missed', label: 'Anything that went wrong' },
  { value: 'skipped,missed', label: 'Skipped or missed' },
  ...(Object.keys(RUN_STATES) as RunState[]).map((state) => ({
    value: state,
    label: RUN_STATES[state].word,
  })),
];

export const changeFilter = (changes: Partial<Filter>) => setQuery({ ...changes, after: '' });

/** The URL may hold a value that is not on offer. */
function including(options: { value: string; label: string }[], value: string) {
  const label = value.replaceAll(',', ', ');
  return options.some((option) => option.value === value)
    ? options
    : [...options, { value, label }];
}

/** Filters once a whole name is typed or picked, and on Enter, which also finds a removed job. */
function JobField({ value }: { value: string }) {
  const [typed, setTyped] = useState(value);
  const [isActive, setActive] = useState(false);
  const applied = useRef(value);
  applied.current = value;
  useEffect(() => setTyped(value), [value]);
  const search = useDebounced(typed.trim());
  const { data } = useApi<Page<Job>>(
    isActive ? '/jobs' : null,
    { search, limit: SUGGESTED_JOBS },
    { live: false },
  );
  const names = data?.items.map(({ name }) => name) ?? [];
  const isWhole = typed === '' || names.includes(typed);
  useEffect(
    () => void (isWhole && typed !== applied.current && changeFilter({ job: typed })),
    [isWhole, typed],
  );
  const apply = () => typed.trim() !== value && changeFilter({ job: typed.trim() });
  return (
    <>
      <TextField
        label="Job"
        type="search"
        placeholder="Any job"
        list="history-jobs"
        autocomplete="off"
        value={typed}
        onChange={setTyped}
        onFocus={() => setActive(true)}
        onBlur={apply}
        onKeyDown={({ key }) => key === 'Enter' && apply()}
      />
      <datalist id="history-jobs">
        {names.map((name) => (
          <option key={name} value={name} />
        ))}
      </datalist>
    </>
  );
}

/** A day is picked. A link may bring any time that the API reads, which is then shown as text. */
function DayField({ label, name, value }: { label: string; name: 'from' | 'to'; value: string }) {
  const [isText] = useState(!/^(\d{4}-\d\d-\d\d)?$/.test(value));
  const [typed, setTyped] = useState(value);
  useEffect(() => setTyped(value), [value]);
  function onChange(text: string) {
    setTyped(text);
    // A year that is being typed passes through 0002, 0020 and 0202.
    if (!isText && !text.startsWith('0')) changeFilter({ [name]: text });
  }
  const apply = () => typed !== value && changeFilter({ [name]: typed });
  return (
    <TextField
      label={label}
      type={isText ? 'text' : 'date'}
      value={typed}
      onChange={onChange}
      onBlur={apply}
      onKeyDown={({ key }) => key === 'Enter' && apply()}
    />
  );
}

export function Filters({ filter }: { filter: Filter }) {
  const nodes = useApi<{ name: string }[]>('/nodes', {}, { live: false }).data ?? [];
  const nodeOptions = [
    { value: '', label: 'Any node' },
    ...nodes.map(({ name }) => ({ value: name, label: name })),
  ];
  return (
    <div class="history-filters" role="search" aria-label="Filters">
      <JobField value={filter.job} />
      <Select
        label="Status"
        options={including(STATUSES, filter.status)}
        value={filter.status}
        onChange={(status) => changeFilter({ status })}
      />
      <Select
        label="Node"
        options={including(nodeOptions, filter.node)}
        value={filter.node}
        onChange={(node) => changeFilter({ node })}
      />
      <DayField label="From" name="from" value={filter.from} />
      <DayField label="To" name="to" value={filter.to} />
    </div>
  );
}
