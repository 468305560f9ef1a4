import './overview.css';

import { useApi } from '../../api';
import { Loaded, Screen } from '../../ui';
import { Finished, Going, Upcoming } from './Activity';
import { Attention } from './Attention';
import { SchedulingActions, SchedulingBadge, SchedulingNotice, summaryOf } from './Scheduling';
import type { OverviewData } from './types';
import { Welcome } from './Welcome';

function Content({ overview }: { overview: OverviewData }) {
  return (
    <>
      <SchedulingNotice overview={overview} />
      <Attention overview={overview} />
      <div class="overview-cards">
        <Going overview={overview} />
        <Upcoming overview={overview} />
        <Finished overview={overview} />
      </div>
    </>
  );
}

export function Overview() {
  const overview = useApi<OverviewData>('/overview');
  const { data } = overview;
  const hasJobs = data !== undefined && data.jobs.total > 0;
  return (
    <Screen
      title="Overview"
      badge={data && <SchedulingBadge overview={data} />}
      subtitle={hasJobs && summaryOf(data)}
      actions={data && (hasJobs || data.paused) && <SchedulingActions overview={data} />}
    >
      <Loaded of={overview}>
        {(loaded) => (hasJobs ? <Content overview={loaded} /> : <Welcome />)}
      </Loaded>
    </Screen>
  );
}
