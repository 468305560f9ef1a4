import type { Page, RunState, Timestamp } from '../../api';

export interface Period {
  from: Timestamp;
  to: Timestamp;
}

/** One run, or `count` that start too close together to be drawn apart. */
export type Bar = Period & { count: number } & (
    | { state: RunState; run: number }
    | { state: 'planned'; peak: boolean; collision: { job: string; over: string } | null }
  );

export interface Row {
  name: string;
  usual_duration_seconds: number | null;
  bars: Bar[];
  more_before: Timestamp | null;
  more_from: Timestamp | null;
}

export interface Collision {
  job: string;
  at: Timestamp;
  with: string;
  over: string;
  count: number;
}

export interface TimelinePage extends Page<Row, string>, Period {
  now: Timestamp;
  peak: Period[];
  collisions: { items: Collision[]; jobs: number; jobs_examined: number; all_examined: boolean };
}
