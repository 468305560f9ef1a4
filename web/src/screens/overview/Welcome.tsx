import { useCan } from '../../api';
import { Card, Empty, LinkButton } from '../../ui';
import { PasteCrontab } from '../editor';

/** For a store that has no jobs. */
export function Welcome() {
  if (!useCan('admin'))
    return (
      <Card>
        <Empty icon="jobs" title="There are no jobs yet">
          An administrator can add them.
        </Empty>
      </Card>
    );
  return (
    <>
      <Card>
        <Empty
          icon="calendar"
          tone="busy"
          title="Give Duly its first job"
          actions={
            <LinkButton variant="primary" icon="plus" to="/new">
              Create a job
            </LinkButton>
          }
        >
          A job is work that Duly does on a schedule: a command, a web request, a query, an export
          or an import. If you use cron, bring your jobs along below.
        </Empty>
      </Card>
      <PasteCrontab />
    </>
  );
}
