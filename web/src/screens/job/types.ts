import type { Job, RunState, Timestamp } from '../../api';

export interface WholeJob extends Job {
  can_dry_run: boolean;
  has_interval: boolean;
  /** It has a pause of its own, whether or not everything is paused. */
  paused_alone: boolean;
}

export interface Point {
  id: number;
  state: RunState;
  started_at: Timestamp;
  duration_seconds: number;
  late_seconds: number | null;
}

export interface Times {
  next: Timestamp[];
  past: Point[];
  usual_duration_seconds: number | null;
}

/** Duly's own job, which can be run and paused but not changed. */
export const isBuiltIn = ({ name }: Pick<Job, 'name'>) => name === 'duly.housekeeping';
