import { api, path, useCan, type Job, type Run } from '../../api';
import { ActionButton, Link, toast } from '../../ui';

/** Work that only reports in cannot be started from here. */
export function RunNowButton({ job, children }: { job: Job; children: string }) {
  if (!useCan('operator') || job.kind === 'ping') return null;
  async function start() {
    const [run] = await api.post<Run[]>(path`/jobs/${job.name}/runs`);
    if (run)
      toast(
        <>
          A run of {job.name} is queued. <Link to={path`/runs/${run.id}`}>Watch it</Link>
        </>,
      );
  }
  return (
    <ActionButton small icon="play" label={`${children}: ${job.name}`} action={start}>
      {children}
    </ActionButton>
  );
}
