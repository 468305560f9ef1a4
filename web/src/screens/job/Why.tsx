import { useState } from 'preact/hooks';
import { path, useApi, type Run } from '../../api';
import { Ago, Card, Facts, Link, Loaded, Prose, TextField, useZone } from '../../ui';
import { sentence } from '../../lib/format';
import type { WholeJob } from './types';

export function Why({ job }: { job: WholeJob }) {
  const [typed, setTyped] = useState('');
  // A year that is being typed passes through 0002, 0020 and 0202.
  const at = typed.startsWith('0') ? '' : typed;
  const zone = useZone(job.timezone);
  const why = useApi<{ answer: string; run: Run | null }>(
    path`/jobs/${job.name}/why`,
    { at, zone },
    { live: (run) => run.job === job.name },
  );
  const refusal = why.error?.code === 'invalid' ? sentence(why.error.message) : null;
  return (
    <Card
      title={job.last_run?.state === 'running' ? 'What is it doing?' : 'Why is it not running?'}
    >
      {!refusal && (
        <Loaded of={why}>
          {({ answer, run }) => (
            <p class="job-why">
              <Prose text={answer} />{' '}
              {run && <Link to={path`/runs/${run.id}`}>Open run {run.id}</Link>}
            </p>
          )}
        </Loaded>
      )}
      <Facts
        facts={{
          'Last success': job.last_success_at ? (
            <Ago at={job.last_success_at} zone={job.timezone} />
          ) : (
            'None yet'
          ),
          Owner: job.owner,
        }}
      />
      <div class="job-ask">
        <TextField
          label="Expected a run at another time?"
          hint={`Pick that time, in ${zone}, to see what happened.`}
          error={refusal}
          type="datetime-local"
          value={typed}
          onChange={setTyped}
        />
      </div>
    </Card>
  );
}
