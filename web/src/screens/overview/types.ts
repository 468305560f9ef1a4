import type { Job, Run, Timestamp } from '../../api';

/** GET /overview. Each list has at most its first eight. */
export interface OverviewData {
  scheduling: 'service' | 'ticks' | 'none';
  paused: boolean;
  paused_until: Timestamp | null;
  jobs: Record<'total' | 'enabled' | 'paused' | 'overdue' | 'failing', number>;
  runs: Record<'running' | 'queued' | 'needs_confirmation', number>;
  nodes: { name: string; live: boolean }[];
  problems: string[];
  failing: Job[];
  overdue: Job[];
  broken: Job[];
  upcoming: Job[];
  asking: Run[];
  running: Run[];
  queued: Run[];
  finished: Run[];
}
