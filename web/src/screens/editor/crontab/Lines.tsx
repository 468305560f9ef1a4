import { sentence } from '../../../lib/format';
import { Badge, Icon, Prose, Time } from '../../../ui';
import { isError } from '../form';
import type { Preview, Problem } from '../types';

export interface Line {
  line: number;
  kind: 'blank' | 'comment' | 'variable' | 'job';
  text: string;
  job: {
    name: string;
    exists: boolean;
    command: string;
    user: string | null;
    schedule: Preview;
  } | null;
}

export interface Explanation {
  valid: boolean;
  lines: Line[];
  problems: Problem[];
}

const TONES = { error: 'bad', warning: 'warn', note: 'quiet' };

function Meaning({ job }: { job: NonNullable<Line['job']> }) {
  const { description, times, timezone } = job.schedule;
  return (
    <>
      <p>
        <strong>{description}</strong>
        {job.user && `, as ${job.user}`}{' '}
        {job.exists && <Badge icon="check">Already imported</Badge>}
      </p>
      <p class="muted small">
        Becomes {job.name}
        {times[0] && (
          <>
            {' · '}next: <Time at={times[0]} zone={timezone} />
          </>
        )}
      </p>
    </>
  );
}

/** Each line that does something, beside what it does. */
export function Lines({ lines, problems }: Explanation) {
  const shown = lines
    .map((line) => ({ ...line, own: problems.filter((problem) => problem.line === line.line) }))
    .filter(({ kind, own }) => kind === 'job' || kind === 'variable' || own.length > 0);
  return (
    <ol class="editor-lines" aria-label="What the lines mean">
      {shown.map(({ line, kind, text, job, own }) => (
        <li key={line}>
          <span class="muted small numeric">{line}</span>
          <pre>{text}</pre>
          <div>
            {job && <Meaning job={job} />}
            {kind === 'variable' && !own.some(isError) && (
              <p class="muted">A setting for the jobs below it</p>
            )}
            {own.map(({ severity, message }, index) => (
              <p
                key={index}
                class={`small toned tone-${TONES[severity]}`}
                role={severity === 'error' ? 'alert' : undefined}
              >
                <Icon
                  name={severity === 'error' ? 'failure' : severity === 'note' ? 'info' : 'warning'}
                />{' '}
                <Prose text={sentence(message)} />
              </p>
            ))}
          </div>
        </li>
      ))}
    </ol>
  );
}
