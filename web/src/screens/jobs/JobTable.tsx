import { useCan, type Job } from '../../api';
import { Checkbox, Table } from '../../ui';
import { LastRun, Name, Next, OnOff, Schedule } from './cells';
import { RunBars, type RecentRun } from './RunBars';
import { RunNowButton } from './RunNowButton';

export type ListedJob = Job & { recent: RecentRun[] };

interface Props {
  jobs: ListedJob[];
  selected: string[];
  onSelect: (names: string[]) => void;
}

export function JobTable({ jobs, selected, onSelect }: Props) {
  const canOperate = useCan('operator');
  const selectAll = (
    <Checkbox
      label="Select all on this page"
      hideLabel
      checked={selected.length === jobs.length}
      onChange={(all) => onSelect(all ? jobs.map((job) => job.name) : [])}
    />
  );
  const selectOne = ({ name }: Job) => (
    <Checkbox
      label={`Select ${name}`}
      hideLabel
      checked={selected.includes(name)}
      onChange={(checked) =>
        onSelect(checked ? [...selected, name] : selected.filter((other) => other !== name))
      }
    />
  );
  return (
    <div class="jobs-table">
      <Table
        label="Jobs"
        rows={jobs}
        rowKey={(job) => job.name}
        columns={[
          canOperate && { title: 'Select', heading: selectAll, narrow: true, cell: selectOne },
          { title: 'Job', phone: 'lead', cell: (job) => <Name job={job} /> },
          { title: 'Schedule', phone: 'full', cell: (job) => <Schedule job={job} /> },
          { title: 'Next', narrow: true, phone: 'full', cell: (job) => <Next job={job} /> },
          {
            title: 'Last runs',
            narrow: true,
            phone: 'full',
            cell: (job) => (
              <>
                <RunBars runs={job.recent} zone={job.timezone} />
                <LastRun job={job} />
              </>
            ),
          },
          { title: 'On', narrow: true, phone: 'aside', cell: (job) => <OnOff job={job} /> },
          canOperate && {
            title: 'Actions',
            heading: null,
            narrow: true,
            phone: 'full',
            cell: (job) => <RunNowButton job={job}>Run now</RunNowButton>,
          },
        ]}
      />
    </div>
  );
}
