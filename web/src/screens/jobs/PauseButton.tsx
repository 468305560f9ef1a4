import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import { api, useMe } from '../../api';
import { FormDialog, Opener, Select, TextField } from '../../ui';

const LENGTHS = [
  { value: '', label: 'Until someone resumes' },
  { value: '1h', label: 'For an hour' },
  { value: '4h', label: 'For 4 hours' },
  { value: '1d', label: 'For a day' },
  { value: '7d', label: 'For a week' },
  { value: 'until', label: 'Until a time…' },
];

interface Props {
  /** Follows "Pause". */
  what: string;
  /** The API takes no names to mean every job, so that has to be said. */
  selection: 'everything' | [string, ...string[]];
  small?: boolean;
  children: ComponentChildren;
}

export function PauseDialog({
  what,
  selection,
  onClose,
}: Omit<Props, 'children'> & { onClose: () => void }) {
  const [length, setLength] = useState('');
  const [time, setTime] = useState('');
  const { timezone } = useMe();
  const pause = () =>
    api.post('/jobs/pause', {
      jobs: selection === 'everything' ? null : selection,
      until: (length === 'until' ? time : length) || null,
    });
  return (
    <FormDialog
      title={`Pause ${what}`}
      submit="Pause"
      action={pause}
      done={`Paused ${what}.`}
      onClose={onClose}
    >
      <p class="muted">
        Times that fall due during the pause are skipped, and are not made up for. Runs that are
        going carry on.
      </p>
      <Select label="How long" options={LENGTHS} value={length} onChange={setLength} />
      {length === 'until' && (
        <TextField
          label="Until"
          hint={`A date and time in ${timezone}, such as 2027-03-01 09:00, or a length, such as 90m.`}
          required
          value={time}
          onChange={setTime}
        />
      )}
    </FormDialog>
  );
}

export function PauseButton({ small, children, ...pause }: Props) {
  return (
    <Opener
      icon="pause"
      small={small}
      dialog={(onClose) => <PauseDialog {...pause} onClose={onClose} />}
    >
      {children}
    </Opener>
  );
}
