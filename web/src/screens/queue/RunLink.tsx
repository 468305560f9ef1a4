import type { Run } from '../../api';
import { Link } from '../../ui';

export const RunLink = ({ run }: { run: Run }) => (
  <Link class="name" to={`/runs/${run.id}`}>
    {run.job}{' '}
    <span class="queue-run-id">
      #{run.id}
      {run.dry_run && ', dry run'}
    </span>
  </Link>
);
