import type { Timestamp } from '../../api';

export type Value = string | number | boolean | null | Value[] | Mapping;

export interface Mapping {
  [name: string]: Value | undefined;
}

/** A row of the server's table of keys. */
export interface Key {
  name: string;
  help: string;
  type: string;
  required: boolean;
  choices?: string[];
  members?: Key[];
  is_kind?: boolean;
  kinds?: string[];
}

export interface KeyTable {
  keys: Key[];
  remote_keys: Key[];
}

export interface Problem {
  severity: 'error' | 'warning' | 'note';
  message: string;
  /** A JSON pointer. */
  key: string;
  line: number | null;
  column: number | null;
}

export interface Preview {
  description: string;
  times: Timestamp[];
  timezone: string;
  daylight_saving: Record<Timestamp, 'moved' | 'first_pass' | 'second_pass'>;
}

interface Reading {
  form: Mapping;
  yaml: string;
  schedule: Preview | null;
  /** What holds, defaults included, by JSON pointer. */
  values: Record<string, string>;
  can_dry_run: boolean;
}

/** Of YAML that cannot be read, there are only the problems. */
export interface Check extends Partial<Reading> {
  valid: boolean;
  problems: Problem[];
  name_problem?: string | null;
}

export interface Stored extends Reading {
  valid: boolean;
  problems: Problem[];
  version: number;
  source: string | null;
}

/** What jobs may refer to. */
export type Declared = Partial<
  Record<'connections' | 'formats' | 'groups' | 'calendars' | 'secrets', Mapping>
>;
