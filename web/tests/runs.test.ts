import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import type { Locator, Page } from 'playwright-core';
import type { Duly } from './duly';
import { assert, checkAccessibility, MARKUP, PHONE, test, untilExists, waitFor } from './harness';

const button = (page: Page | Locator, name: string) =>
  page.getByRole('button', { name, exact: true });

async function download(page: Page, name: string): Promise<string> {
  const [file] = await Promise.all([
    page.waitForEvent('download'),
    page.getByRole('link', { name }).click(),
  ]);
  return readFileSync(await file.path(), 'utf8');
}

/** The rows that the reader sees in the log's frame. */
const inView = (log: Locator) =>
  log.evaluate((frame) => {
    const { top, bottom } = frame.getBoundingClientRect();
    return [...frame.children]
      .filter(
        (row) =>
          row.getBoundingClientRect().bottom > top && row.getBoundingClientRect().top < bottom,
      )
      .map((row) => row.textContent);
  });

const shows = (log: Locator, text: string) =>
  waitFor(async () => (await inView(log)).includes(text));

function sql(duly: Duly, script: string): string {
  const program =
    'import sqlite3, sys; print(*sqlite3.connect("shop.db", isolation_level=None).execute(sys.argv[1]))';
  return execFileSync('python3', ['-c', program, script], {
    cwd: duly.folder,
    encoding: 'utf8',
  }).trim();
}

test('a live log is followed, keeps its place, and shows markup as text', async ({
  duly,
  open,
}) => {
  const command = [
    'seq 100; echo progress=1/4 >> "$DULY_REPORT"',
    untilExists('second'),
    String.raw`printf '10%%\r90%%\r\033[1;3'; sleep 0.3; printf '1mred\033[0m\r\n\303'; sleep 0.3`,
    String.raw`printf '\244\033]0;title\007 %s\n' "$TEXT"`,
    untilExists('third'),
    'seq 1000 1500; echo "$TEXT" > "$DULY_RUN_DIR/<i>.html"',
    'printf "error=%s\\ncount.rows=7\\n" "$TEXT" >> "$DULY_REPORT"',
    untilExists('last'),
    'echo "$TEXT"; exit 3',
  ].join('\n');
  duly.apply({
    report: { command, schedule: 'every 9h', env: { TEXT: MARKUP }, description: MARKUP },
  });
  const page = await open('/jobs/report');
  await page.getByText('It has not run yet', { exact: true }).waitFor();
  await button(page, 'Run now').click();
  await page.getByLabel('Reset the interval').check();
  await button(page.getByRole('dialog'), 'Run now').click();

  const log = page.getByRole('log');
  await shows(log, '100');
  await page.getByText('1 of 4').waitFor();
  duly.write('second');
  await shows(log, `ä ${MARKUP}`);
  assert.deepEqual((await inView(log)).slice(-3, -1), ['100', 'red']);
  assert.equal(await log.getByText('red').getAttribute('class'), 'ansi-bold ansi-ink-1');

  await log.evaluate((frame) => (frame.scrollTop = 200));
  await page.getByRole('button', { name: 'Follow', pressed: false }).waitFor();
  const before = await inView(log);
  duly.write('third');
  await log.getByText('1001').waitFor({ state: 'attached' });
  assert.deepEqual(await inView(log), before);
  await button(page, 'Follow').click();
  await shows(log, '1500');

  duly.write('last');
  assert.ok((await page.getByRole('alert').innerText()).includes(MARKUP));
  assert.equal(await download(page, 'Download <i>.html'), `${MARKUP}\n`);
  assert.equal(await page.locator('main :is(img, b, i)').count(), 0);
  await checkAccessibility(page);
  await button(page, 'Retry').click();
  await page.getByRole('table', { name: 'Earlier attempts' }).getByText('Failed').waitFor();
  assert.match(duly.cli('audit', '--json'), /"reset_interval": ?true/);
});

test('the largest log opens at its tail, and is searched and scrolled whole', async ({
  duly,
  open,
}) => {
  duly.apply({ chatty: { command: 'seq 600000' } });
  const { id } = await duly.run('chatty');
  const page = await open(`/runs/${id}`, { role: 'viewer' });
  const log = page.getByRole('log');
  await shows(log, '600000');
  assert.ok((await log.locator('> *').count()) < 500);

  await page.getByRole('searchbox').fill('12345');
  await shows(log, '12345');
  await page.keyboard.press('Enter');
  await shows(log, '112345');
  await page
    .getByRole('status')
    .getByText(/^2 of \d+$/)
    .waitFor();
  await page.getByRole('searchbox').fill('.*');
  await page.getByText('No match').waitFor();
  await page.getByRole('searchbox').fill('');

  await button(page, 'Start').click();
  await shows(log, '1');
  for (let last = 1; last < 500;) {
    await log.evaluate((frame) => {
      frame.scrollTop += 400;
      return new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)));
    });
    const first = Number((await inView(log))[0]);
    assert.ok(first > last && first < last + 25, `${first} follows ${last}`);
    last = first;
  }
  await log.press('End');
  await shows(log, '600000');
  assert.match(
    await download(page, 'Download the output'),
    /^1\n2\n[^]*bytes left out[^]*\n600000\n$/,
  );
});

test('a guarded import shows what it would delete, and is confirmed on a phone', async ({
  duly,
  open,
}) => {
  sql(duly, 'CREATE TABLE stock (sku TEXT PRIMARY KEY, name TEXT)');
  const stock = { connection: 'shop', from: 'stock.csv', table: 'stock', mode: 'replace' };
  duly.apply({ stock: { import: stock } }, { connections: { shop: { url: 'shop.db' } } });
  const rows = Array.from({ length: 30 }, (_, index) => `K${10 + index},Kettle ${index}\n`);
  duly.write('stock.csv', `sku,name\n${rows.join('')}Z,${MARKUP}\n`);
  await duly.run('stock');

  const page = await open('/jobs/stock', { role: 'operator', ...PHONE });
  await button(page, 'Import a file').tap();
  await page.getByLabel('Only a dry run').uncheck();
  await page.locator('[type=file]').setInputFiles(duly.write('cut.csv', `sku,name\n${rows[0]}`));
  await page
    .getByRole('heading', { name: 'It would delete 30 of the 31 rows in stock.' })
    .waitFor();
  await checkAccessibility(page);
  await page.getByLabel('Find a row').fill('bold');
  await page.getByText('1 match among all 30.').waitFor();
  assert.deepEqual(await page.getByRole('cell').allInnerTexts(), ['Z', MARKUP]);
  assert.equal(await page.getByRole('heading', { name: 'Files' }).count(), 0);
  await button(page, 'Confirm').tap();
  assert.equal(sql(duly, 'SELECT count(*) FROM stock'), '(31,)');
  await button(page, 'Delete 30 rows').tap();
  await page.getByText('Succeeded', { exact: true }).waitFor();
  assert.equal(sql(duly, 'SELECT sku FROM stock'), "('K10',)");
});

test('the history is filtered and downloaded, and leads to a job and its changes', async ({
  duly,
  open,
}) => {
  const bad = { command: 'echo "message==$TEXT" >> "$DULY_REPORT"; exit 1', env: { TEXT: MARKUP } };
  duly.apply({ good: { command: 'true', schedule: '0 3 1 1 *' }, bad });
  duly.apply({ good: { command: 'true', schedule: '0 4 1 1 *' }, bad });
  await Promise.all([duly.run('good'), duly.run('bad', 'failed')]);
  await duly.run('good');
  duly.cli('skip', 'good');

  const page = await open('/runs?job=good');
  const states = () => page.locator('tbody .badge').allInnerTexts();
  const lists = (...words: string[]) =>
    waitFor(async () => String(await states()) === String(words));
  await lists('Skipped', 'Succeeded', 'Succeeded');
  await page.getByLabel('Status').selectOption('Skipped or missed');
  await lists('Skipped');
  await page.getByLabel('To', { exact: true }).fill('2001-01-01');
  await page.getByText('No runs match').waitFor();
  assert.equal(new URL(page.url()).search, '?job=good&status=skipped%2Cmissed&to=2001-01-01');
  await page.getByLabel('From').fill('2002-01-01');
  await page.getByRole('alert').getByText('is later than').waitFor();
  await button(page, 'Clear filters').click();
  await page.getByLabel('Job', { exact: true }).fill('bad');
  await lists('Failed');
  await page.getByText(MARKUP).waitFor();
  await checkAccessibility(page);
  assert.match(
    await download(page, 'Download CSV'),
    /^.run,job,.*\r\n\d+,bad,failed,.*,"'=<img.*\r\n$/,
  );

  await page.goto('/jobs/good');
  await page.getByRole('img', { name: /How long it took: Usually/ }).waitFor();
  await page.getByText('− 0 3 1 1 *').waitFor();
  await page.getByLabel('Expected a run at another time?').fill('2001-01-01T03:00');
  await page.getByText('The job did not exist at 2001-01-01 03:00').waitFor();
  await checkAccessibility(page);
  await button(page, 'More actions').click();
  await page.getByRole('button', { name: 'Pause' }).click();
  await button(page, 'Pause').click();
  await page.getByText('This job is paused').waitFor();
  await button(page, 'More actions').click();
  await page.getByRole('button', { name: 'Duplicate' }).click();
  assert.equal(await page.getByLabel('Name', { exact: true }).inputValue(), 'good-copy');
});
