import type { JobKind, Run, Timestamp } from '../../api';

export type Attempt = Pick<
  Run,
  'attempt' | 'state' | 'node' | 'started_at' | 'finished_at' | 'exit_code' | 'message'
>;

export interface WholeRun extends Run {
  errors: string[];
  earlier_attempts: Attempt[];
  has_files: boolean;
  kind: JobKind | null;
  /** The job's, or the store's if the job is gone. */
  timezone: string;
}

export interface RunFiles {
  items: { path: string; bytes: number; modified_at: Timestamp | null }[];
  withheld: number;
  is_complete: boolean;
}

export interface Deletions {
  table: string;
  table_rows: number;
  counts: Record<'deleted' | 'created' | 'updated' | 'unchanged' | 'rejected', number>;
  columns: string[];
  rows: (string | null)[][];
}
