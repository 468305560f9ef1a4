/** What several screens read from the API. A shape that one screen uses stays in its folder. */

/** ISO 8601, in UTC. */
export type Timestamp = string;

export type Role = 'viewer' | 'operator' | 'admin';

export interface Me {
  name: string;
  role: Role;
}

export interface Page<Item, Cursor = string | number> {
  items: Item[];
  next: Cursor | null;
}

export type RunState =
  | 'queued'
  | 'running'
  | 'needs_confirmation'
  | 'succeeded'
  | 'finished_with_errors'
  | 'failed'
  | 'timed_out'
  | 'cancelled'
  | 'skipped'
  | 'missed';

export interface Run {
  id: number;
  job: string;
  state: RunState;
  trigger: 'schedule' | 'catch_up' | 'backfill' | 'manual' | 'after' | 'boot';
  dry_run: boolean;
  due_at: Timestamp;
  /** How many due times a skipped or missed record stands for, up to `last_due_at`. */
  count: number;
  last_due_at: Timestamp;
  started_at: Timestamp | null;
  finished_at: Timestamp | null;
  node: string | null;
  attempt: number;
  exit_code: number | null;
  message: string | null;
  counts: Record<string, number>;
  progress: { done: number; total: number | null } | null;
  error_count: number;
  chunks_done: number;
  cursor: string | null;
  cpu_seconds: number;
  peak_memory_bytes: number;
  output_bytes: number;
  waiting_for?: string | null;
}

export type JobKind =
  'command' | 'http' | 'sql' | 'export' | 'import' | 'mail' | 'backup' | 'handler' | 'ping';

export interface Job {
  name: string;
  kind: JobKind | null;
  description?: string;
  tags?: string | string[];
  owner: string | null;
  enabled: boolean;
  schedule: string | string[] | null;
  schedule_description: string | null;
  timezone: string;
  next_due_at: Timestamp | null;
  paused: boolean;
  paused_until: Timestamp | null;
  last_run: Run | null;
  last_success_at: Timestamp | null;
  overdue: string | null;
  error: string | null;
  /** The file that manages it. */
  source: string | null;
  id: number;
  version: number;
}
