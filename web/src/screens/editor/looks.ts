/** The words and the order of the form. Which keys there are, and what they take, the server says:
 * a key that is missing here still gets a field, with its name and the server's help. */
import type { JobKind } from '../../api';
import { capitalised } from '../../lib/format';
import type { Key } from './types';

export interface Look {
  label: string;
  hint?: string;
  /** In the place of the key's type; see CONTROLS. */
  control?: string;
  example?: string;
  mono?: boolean;
  wide?: boolean;
  words?: Record<string, string>;
}

const CODE = { control: 'text', mono: true, wide: true };

/** By pointer or, for keys that several kinds share, by name. */
// prettier-ignore
const LOOKS: Record<string, Partial<Look>> = {
  '/description': { hint: '', control: 'line', wide: true, example: 'What the job is for' },
  '/tags': { hint: 'With commas between them' },
  '/owner': { hint: 'Hears of failures, if this is an e-mail address' },
  '/enabled': { label: 'Switched on' },

  '/timezone': { label: 'Time zone', hint: '', control: 'zone' },
  '/dialect': { label: 'Read expressions as', hint: 'By default, recognised from the text', control: 'choice', words: { cron: 'cron', quartz: 'Quartz', systemd: 'systemd' } },
  '/start': { label: 'Not before', hint: 'A date such as 2027-03-01 09:00' },
  '/end': { label: 'Not after', hint: 'A date alone includes that day' },
  '/except': { label: 'Never during', hint: 'Dates (2027-12-24), daily hours (17:00-22:00) and calendars, with commas between them', control: 'exceptions', wide: true },
  '/jitter': { label: 'Spread the start by up to', hint: 'A fixed delay, so that jobs do not all start together' },
  '/grace': { label: 'Start late by up to', hint: 'After that, the time counts as missed' },
  '/catch_up': { label: 'After an outage', hint: '', words: { latest: 'Run once', all: 'Run for every time', none: 'Wait for the next time' } },
  '/after': { label: 'Also run after other jobs', hint: '', control: 'after', wide: true },

  '/command': { hint: '', control: 'command', wide: true, example: 'php bin/reindex --all' },
  '/dry_run': { label: 'Dry run', hint: 'Lets you try the job without changing anything', control: 'dry_run' },
  '/user': { label: 'Run as system user' },
  '/dir': { label: 'Folder', mono: true },
  '/env': { label: 'Environment variables', hint: '', control: 'pairs', wide: true },
  '/stdin': { label: 'Standard input', hint: '', ...CODE },
  '/shell': { mono: true },
  '/warn_exit_codes': { label: 'Exit codes that only warn', hint: 'They mean “Finished with errors”' },
  '/as': { label: 'Act as a user of the application' },
  '/handler/name': { label: 'Handler', control: 'handler', wide: true },
  '/handler/args': { label: 'Arguments', hint: 'One on each line, as name: value', example: 'days: 3', ...CODE },

  connection: { label: 'Database' },
  query: { example: 'SELECT sku, name, price FROM product', ...CODE },
  params: { label: 'Parameters', hint: 'Values for the :names in the SQL, one on each line, as name: value', ...CODE },
  key: { label: 'Key columns', control: 'list' },
  url: { label: 'URL', hint: 'Over sftp, ftp, ftpes or ftps; an import also over http and https', mono: true, wide: true, example: 'sftp://files.example.org/stock.csv' },
  ca_file: { label: 'Certificates file', mono: true },

  '/http/url': { label: 'URL', hint: '', control: 'text_or_secret', mono: true, wide: true, example: 'https://shop.example.org/warm' },
  '/http/headers': { hint: '', control: 'pairs', wide: true },
  '/http/body': { control: 'long_secret', mono: true, wide: true },
  '/http/json': { label: 'JSON to send', hint: 'In the place of a body. Write JSON or YAML', ...CODE },
  '/http/auth': { label: 'Log in with a password, a token or OAuth2' },
  '/http/auth/user': { hint: '' },
  '/http/auth/password': { hint: '' },
  '/http/auth/bearer': { label: 'Or a fixed token', hint: '' },
  '/http/auth/token_url': { label: 'Or an OAuth2 token URL', mono: true },
  '/http/auth/client_id': { label: 'Client ID' },
  '/http/expect': { label: 'Good statuses', hint: 'Such as 200, 404 or 2xx', control: 'list' },
  '/http/max_size': { label: 'Largest reply', hint: 'Such as 500kB or 20MiB' },
  '/http/max_redirects': { label: 'Most redirects', hint: '' },
  '/http/proxy': { control: 'text_or_secret', mono: true },

  '/sql/script': { label: 'SQL', example: 'DELETE FROM cart WHERE …', ...CODE },
  '/sql/query': { label: 'SQL, as “query”', ...CODE },
  '/sql/file': { label: 'SQL file', mono: true },
  '/sql/transaction': { label: 'All in one transaction', hint: 'A dry run needs this' },
  '/sql/fail_if_rows': { label: 'Fail if it finds rows', hint: 'Makes the job a check' },

  '/export/to': { label: 'Write to', hint: '', control: 'place', wide: true, example: '/srv/www/feed.csv' },
  '/export/format': { hint: 'By default, the ending of the file’s name says', control: 'format' },
  '/export/gzip': { label: 'Compress', hint: '' },
  '/export/header': { label: 'Header row', control: 'boolean' },
  '/export/bom': { label: 'Byte-order mark', control: 'boolean' },
  '/export/formulas': { hint: 'Text that a spreadsheet would run', words: { text: 'Make them plain text', keep: 'Keep them' } },

  '/import/from': { label: 'Read from', hint: '', control: 'place', wide: true, example: '/srv/in/stock.csv' },
  '/import/mode': { label: 'Do with the rows', hint: '', words: { upsert: 'Add and update', add: 'Only add', update: 'Only update', replace: 'Replace the table', delete: 'Delete them' } },
  '/import/threshold': { label: 'Ask before deleting more than', hint: 'A number of rows, or a percentage' },
  '/import/columns': { hint: 'The table’s columns to fill, each with its name in the file. By default, all that they share', control: 'columns', wide: true },
  '/import/format': { hint: 'By default, recognised from the file', words: { csv: 'CSV', jsonl: 'JSON lines' } },
  '/import/trim': { label: 'Trim spaces', control: 'boolean' },
  '/import/decimal': { label: 'Decimal mark', hint: '', words: { point: 'Point: 1,234.5', comma: 'Comma: 1.234,5' } },
  '/import/dates': { label: 'Order in dates', hint: '', words: { dmy: 'Day, month, year', mdy: 'Month, day, year' } },

  '/mail/to': { hint: 'Addresses or, for a message to each row of a query, {email}', control: 'addresses', wide: true },
  '/mail/subject': { hint: '', wide: true },
  '/mail/body': { label: 'Message', hint: 'Can name {date}, and the query’s columns in braces', control: 'text' },
  '/mail/query': { hint: 'Optional. Each row gets a message, or all go into the attachment', ...CODE },
  '/mail/html': { label: 'Message in HTML', hint: '', ...CODE },
  '/mail/connection': { hint: 'Optional, for a query' },
  '/mail/attach': { label: 'Attach the rows as', hint: 'A name such as sales.csv' },

  '/backup/to': { label: 'To folder', mono: true, wide: true, example: '/srv/backups' },
  '/backup/connection': { label: 'Database', hint: '', words: { '': 'Duly’s own store' } },
  '/backup/keep': { label: 'Copies to keep', hint: 'Without a number, all stay' },

  '/timeout': { label: 'Stop it after', hint: 'Such as 90s, 15m or 2h' },
  '/retry': { label: 'Try again after a failure' },
  '/retry/max_delay': { label: 'Longest delay', hint: '' },
  '/precondition': { label: 'Check first' },
  '/precondition/command': { label: 'Command that must succeed', hint: '', control: 'command', wide: true },
  '/precondition/query': { label: 'Or a query that must hold', ...CODE },
  '/precondition/otherwise': { hint: '', words: { fail: 'Fail the run', skip: 'Skip the run' } },
  '/precondition/message': { control: 'line' },

  '/notify': { label: 'Send a notice' },
  '/notify/when': { hint: '', words: { never: 'Never', failure: 'When it fails', output: 'When it has output', always: 'After every run' } },
  '/notify/email': { label: 'E-mail addresses', hint: 'By default, the owner', control: 'addresses' },
  '/notify/webhook': { control: 'text_or_secret', mono: true },
  '/notify/slack': { control: 'text_or_secret', mono: true },
  '/notify/after': { label: 'Failures in a row' },
  '/expect': { label: 'Raise an alert' },
  '/expect/success': { label: 'After no success for', hint: 'Such as 26h' },
  '/expect/duration': { label: 'When a run takes over', hint: 'Such as 30m' },

  '/overlap': { label: 'If the last run is still going', hint: '', words: { queue: 'Wait for it', skip: 'Skip this time', replace: 'Stop it and start anew', allow: 'Run beside it' } },
  '/max_queued': { label: 'Most runs that wait', hint: 'More are skipped' },
  '/group': { control: 'group' },
  '/chunk': { label: 'Work in chunks' },

  '/hosts': { label: 'Allowed hosts', hint: 'Names, patterns such as web-*, or tags. Empty means any', control: 'hosts', wide: true },
  '/run_on': { hint: '', words: { one: 'One of them', all: 'All of them' } },
  '/executor': { label: 'Run by', hint: '', words: { any: 'Whoever is there', app: 'The application', service: 'The Duly service' } },

  '/keep': { label: 'Keep, if not as the settings say' },
  '/keep/runs_per_job': { label: 'Most runs' },
};

export const wordFor = (name: string) => capitalised(name.replaceAll('_', ' '));

export function lookOf(pointer: string, row: Key): Look {
  const shared = pointer.lastIndexOf('/') > 0 ? LOOKS[row.name] : undefined;
  const look = { label: wordFor(row.name), hint: row.help, ...(LOOKS[pointer] ?? shared) };
  return { wide: (look.control ?? row.type) === 'text', ...look };
}

/** What a kind is for, and its fields that are in view from the start. */
// prettier-ignore
export const KINDS: Record<JobKind, { purpose: string; main: string[] }> = {
  command: { purpose: 'Run a program or a script', main: ['/command', '/dry_run'] },
  http: { purpose: 'Call an address', main: ['url', 'method', '/dry_run'] },
  sql: { purpose: 'Change or check a database', main: ['connection', 'script'] },
  export: { purpose: 'Write a query to a file', main: ['query', 'connection', 'key', 'format', 'to'] },
  import: { purpose: 'Read a file into a table', main: ['from', 'connection', 'table', 'key', 'mode', 'threshold'] },
  mail: { purpose: 'Send reminders or a report', main: ['to', 'subject', 'body', 'query', 'connection', 'key', 'attach'] },
  backup: { purpose: 'Copy a database', main: ['connection', 'keep', 'to'] },
  handler: { purpose: 'Call your application’s code', main: ['name', 'args', '/dry_run', '/as'] },
  ping: { purpose: 'Watch work done elsewhere', main: [] },
};

/** Each of a job's own keys stands in one of these or, failing that, in the last section. */
export const PLACES = {
  basics: ['tags', 'description'],
  what: ['dry_run', 'as', 'dir', 'user', 'shell', 'warn_exit_codes', 'env', 'stdin'],
  when: ['schedule', 'timezone'],
  moreWhen: ['start', 'end', 'jitter', 'except', 'grace', 'catch_up', 'dialect', 'after'],
};

export const SECTIONS: Record<string, string[]> = {
  'Who is told': ['owner', 'notify', 'expect'],
  'Time limit, retries and checks': ['timeout', 'retry', 'precondition'],
  'Overlap, locks and priority': ['overlap', 'max_queued', 'locks', 'group', 'priority', 'chunk'],
  'Where it runs': ['hosts', 'run_on', 'executor', 'lease'],
  'History and the rest': ['keep'],
};
