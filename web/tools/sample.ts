/** A small shop's jobs and a day of their runs, all made through the product. */
import { execFileSync } from 'node:child_process';
import type { Duly } from '../tests/duly';

const HISTORY_HOURS = 24;
const STOCK_ROWS = 900;

const lines = (...commands: string[]) => commands.join('\n');
const report = (text: string) => `echo "${text}" >> "$DULY_REPORT"`;
/** Takes from a third of `seconds` to all of it, differently for each run. */
const work = (seconds: number) =>
  `sleep $(awk "BEGIN { srand($DULY_RUN_ID); print ${seconds} * (1 + 2 * rand()) / 3 }")`;

const SECTIONS = {
  connections: { shop: { url: 'shop.db' } },
  groups: { data: { slots: 2 } },
  calendars: { holidays: ['2027-12-24..2027-12-26'], peak: ['17:00-22:00'] },
};

const FILE_JOBS = {
  'till-heartbeat': {
    description: 'The till in the shop reports in',
    schedule: 'every day at 21:00',
    ping: true,
  },
  'nightly-backup': {
    description: 'Copies the shop to the backup disk',
    tags: ['upkeep'],
    schedule: '30 2 * * *',
    command: lines('echo "Copied 18,204 files"', work(1.5)),
    timeout: '2h',
  },
  'product-feed': {
    description: 'Products and prices for comparison sites',
    tags: ['shop', 'feeds'],
    schedule: '10 */2 * * *',
    export: {
      connection: 'shop',
      query: 'SELECT sku, quantity FROM stock',
      key: 'sku',
      format: 'csv',
      to: 'feed.csv',
    },
  },
  'supplier-stock': {
    description: "Stock levels from the supplier's list",
    tags: ['shop'],
    schedule: 'weekdays at 06:00',
    enabled: true,
    import: {
      connection: 'shop',
      from: 'stock.csv',
      table: 'stock',
      key: 'sku',
      mode: 'replace',
      threshold: '20%',
    },
  },
  'tidy-stock': {
    description: 'Sets negative stock to zero',
    tags: ['upkeep'],
    schedule: '45 */3 * * *',
    sql: { connection: 'shop', script: 'UPDATE stock SET quantity = 0 WHERE quantity < 0' },
  },
};

const CONSOLE_JOBS = {
  'sync-orders': {
    description: 'Sends new orders to the warehouse',
    tags: ['shop'],
    schedule: 'every hour',
    command: lines(
      work(0.6),
      'if [ $((DULY_RUN_ID % 7)) = 0 ]; then echo "The warehouse answered 502" >&2; exit 1; fi',
      report('count.orders=$((DULY_RUN_ID % 40))'),
    ),
  },
  'exchange-rates': {
    description: 'Fetches the rates of the day',
    tags: ['finance'],
    schedule: '5 * * * *',
    command: lines(
      work(0.3),
      'if [ -e today ]; then printf "\\033[31merror\\033[0m: the certificate of rates.example.org has expired\\n" >&2; exit 60; fi',
    ),
  },
  'warm-cache': {
    tags: ['shop'],
    schedule: 'every 15m between 06:00 and 22:00 on mon-sat',
    command: work(0.4),
  },
  'reindex-search': {
    description: 'Rebuilds the search index',
    tags: ['shop'],
    schedule: '20 */4 * * *',
    locks: ['products'],
    command: lines(
      '[ -e today ] || exit 0',
      'for i in $(seq 310 800); do',
      'printf "\\033[32mindexed\\033[0m product %s\\n" "$i"',
      report('progress=$i/800'),
      'sleep 2; done',
    ),
  },
  'resize-images': {
    description: 'Makes thumbnails of new photos',
    tags: ['shop'],
    schedule: '40 * * * *',
    locks: ['products'],
    command: work(0.5),
  },
  'send-invoices': {
    description: "Mails yesterday's invoices",
    tags: ['finance'],
    schedule: 'every day at 08:00',
    timezone: 'Europe/London',
    command: lines(
      report('count.sent=118'),
      report('error=invoice 2291: no e-mail address'),
      report('error=invoice 2304: the mailbox is full'),
    ),
  },
  'monthly-report': {
    description: 'Sales by product, for the accountant',
    tags: ['finance'],
    schedule: 'monthly on the last day at 23:30',
    command: work(1),
  },
  newsletter: {
    tags: ['marketing'],
    schedule: 'every monday at 9:00',
    enabled: false,
    command: work(1),
  },
};

function writeStock(duly: Duly, rows: number) {
  const row = (_: unknown, index: number) => `SKU-${1000 + index},${(index * 37) % 250}\n`;
  duly.write('stock.csv', `sku,quantity\n${Array.from({ length: rows }, row).join('')}`);
}

/** Needs faketime, and no service. */
export function makeHistory(duly: Duly): void {
  const ago = (hours: number, ...words: string[]) =>
    duly.wrapped(['faketime', '-f', `-${hours}h`], ...words);
  const schema = 'CREATE TABLE stock (sku TEXT PRIMARY KEY, quantity INTEGER)';
  execFileSync(
    'python3',
    ['-c', `import sqlite3; sqlite3.connect("shop.db").execute("${schema}")`],
    { cwd: duly.folder },
  );
  writeStock(duly, STOCK_ROWS);
  Object.assign(duly.env, { DULY_NODE: 'shop-1', ASAN_OPTIONS: 'verify_asan_link_order=0' });
  ago(HISTORY_HOURS + 1, 'config', 'set', 'timezone', 'Europe/Berlin');
  ago(
    HISTORY_HOURS + 1,
    'apply',
    duly.write('jobs.yaml', { ...SECTIONS, defaults: { grace: '2h' }, jobs: FILE_JOBS }),
  );
  for (const [name, { schedule, command, ...keys }] of Object.entries(CONSOLE_JOBS)) {
    const settings = Object.entries(keys).flatMap(([key, value]) => [
      '--set',
      `${key}=${typeof value === 'string' ? value : JSON.stringify(value)}`,
    ]);
    ago(HISTORY_HOURS + 1, 'add', name, schedule, '--set', 'grace=2h', ...settings, '--', command);
  }
  ago(HISTORY_HOURS, 'run', 'supplier-stock', '--wait');
  for (let hours = HISTORY_HOURS - 1; hours > 0; hours--) ago(hours, 'tick');
}

/** Leaves a run going, one waiting for its lock, one failed and one that asks for confirmation. */
export async function makePresent(duly: Duly): Promise<void> {
  duly.write('today');
  writeStock(duly, STOCK_ROWS / 8);
  await duly.run('exchange-rates', 'failed');
  await duly.run('supplier-stock', 'needs_confirmation');
  for (const job of ['reindex-search', 'resize-images'])
    await duly.api('POST', `/jobs/${job}/runs`, {});
}
