import { api } from '../../api';
import { plural } from '../../lib/format';
import { ActionButton, Button } from '../../ui';
import { PauseButton } from './PauseButton';

/** What can be done to the selected jobs together. */
export function BulkBar({
  names: [first, ...others],
  onClear,
}: {
  names: string[];
  onClear: () => void;
}) {
  if (first === undefined) return null;
  const jobs: [string, ...string[]] = [first, ...others];
  const what = plural(jobs.length, 'job');
  const post = (verb: string) => () => api.post(`/jobs/${verb}`, { jobs });
  return (
    <div class="jobs-bulk row" role="group" aria-label="Selected jobs">
      <strong class="grow nowrap">{what} selected</strong>
      <PauseButton small what={what} selection={jobs}>
        Pause
      </PauseButton>
      <ActionButton small icon="play" action={post('resume')} done={`Resumed ${what}.`}>
        Resume
      </ActionButton>
      <ActionButton small action={post('enable')} done={`Switched ${what} on.`}>
        Switch on
      </ActionButton>
      <ActionButton small action={post('disable')} done={`Switched ${what} off.`}>
        Switch off
      </ActionButton>
      <Button small variant="ghost" icon="close" label="Select none" onClick={onClear} />
    </div>
  );
}
