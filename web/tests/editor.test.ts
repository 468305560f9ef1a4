import { execFileSync } from 'node:child_process';
import type { Page } from 'playwright-core';
import type { Job } from '../src/api/types';
import { FIRST_PLAN, planOf, planText } from '../src/screens/editor/schedule/plan';
import type { Stored } from '../src/screens/editor/types';
import type { Duly } from './duly';
import { assert, checkAccessibility, MARKUP, PHONE, test } from './harness';

const field = (page: Page, label: string) => page.getByLabel(label, { exact: true });
const press = (page: Page, name: string) => page.getByRole('button', { name, exact: true }).click();
const pick = (page: Page, name: RegExp) => page.getByRole('radio', { name }).click();
const stored = (duly: Duly, name: string) => duly.api<Stored>('GET', `/jobs/${name}/definition`);

const openFolds = (page: Page) =>
  page
    .locator('details')
    .evaluateAll((all) => all.forEach((each) => each.setAttribute('open', '')));

test('a job is built, dry-run and switched on', async ({ duly, open }) => {
  const page = await open('/new');
  await press(page, 'Create job');
  await page.getByText('A job needs a name.').waitFor();
  await field(page, 'Name').fill('warm');
  await field(page, 'Command').fill('echo "dry: $DULY_DRY_RUN"');
  await field(page, 'Dry run').selectOption('honoured');
  await field(page, 'Run it').selectOption('interval');
  await field(page, 'Every').fill('20');
  await field(page, 'Only between').fill('06:00');
  await field(page, 'and').fill('22:00');
  await field(page, 'Sunday').uncheck();
  const preview = page.getByRole('complementary', { name: 'Next times' });
  await preview.getByText(/Every 20 minutes.*Monday to Saturday/).waitFor();
  assert.equal(await preview.getByRole('listitem').count(), 10);

  await page.getByText('Time limit, retries and checks').click();
  await field(page, 'Stop it after').fill('90');
  await page.getByText('Time limit, retries and checks').click();
  await press(page, 'Create job');
  await page.locator('.field:has([aria-invalid=true]:focus)', { hasText: 'unit' }).waitFor();
  await checkAccessibility(page);
  await page.keyboard.press('End');
  await page.keyboard.type('s\n');

  await press(page, 'Dry run');
  await page.getByText('dry: 1').waitFor();
  await page.getByText('Succeeded').waitFor();
  assert.equal((await duly.api<Job>('GET', '/jobs/warm')).enabled, false);
  await press(page, 'Switch on');
  await page.getByText('It is switched on').waitFor();
  await checkAccessibility(page);
  const { enabled, schedule } = await duly.api<Job>('GET', '/jobs/warm');
  assert.deepEqual([enabled, schedule], [true, 'every 20m between 06:00 and 22:00 on mon-sat']);

  // The builder shows controls for a text only if they would write the same schedule.
  const describe = (text: string) => duly.cli('next', text, '--after', '2030-01-01');
  for (const [text, mode] of Object.entries({
    'every hour at :05': 'hourly',
    'weekdays at 6:00': 'weekly',
    'every monday at 9:00': 'weekly',
    'mon,wed at 09:00': 'weekly',
    'monthly on the last friday at 23:30': 'monthly',
    'monthly on the 22nd at 23:30': 'monthly',
    'every 2w from 2031-03-01 09:00': 'interval',
    'every 90s starting now': 'interval',
    'once at 2031-03-01 09:00': 'once',
    'weekday=1 hour=6': 'fields',
    'every day at 02:00 UTC': 'expression',
    'fri-mon at 02:00': 'expression',
    'every 2w on mon,thu at 07:00': 'expression',
  })) {
    assert.equal(planOf(text).mode, mode, text);
    assert.equal(describe(planText(planOf(text))), describe(text));
  }
  assert.equal(planOf(planText(FIRST_PLAN)).mode, FIRST_PLAN.mode);
});

test('an edit keeps every other key, in the form and in YAML', async ({ duly, open }) => {
  const yaml = `
    schedule: [every monday at 9:00, "0 0 13 * fri"]
    http: {url: "http://127.0.0.1:1/", json: {id: 9007199254740993, share: 1.0}}
    precondition: {command: [sh, -c, "true\\ntrue"]}
    env: {EMPTY: "", KEY: {secret: key}, LINES: "a\\r\\nb"}
    retry: {attempts: 3, delay: 1m}`;
  await duly.api('POST', '/jobs', { name: 'hook', yaml, start_off: true });
  const before = await stored(duly, 'hook');
  const page = await open('/jobs/hook/edit');
  await field(page, 'Description').fill('Calls');
  await pick(page, /^Backup/);
  await pick(page, /^Web request/);
  await page.getByRole('link', { name: 'History' }).click();
  await page.goBack();
  await page.getByText('Your unsaved changes are still here.').waitFor();

  await pick(page, /YAML/);
  const area = field(page, 'The job’s keys');
  const text = await area.inputValue();
  await area.fill(`${text}timeout: [\n`);
  await pick(page, /^Form/);
  await page.getByRole('button', { name: /^Line \d+/ }).waitFor();
  await checkAccessibility(page);
  await area.fill(`${text}locks: shop\ncolour: red\n`);
  await pick(page, /^Form/);
  await press(page, 'Remove colour');

  await duly.api('PUT', '/jobs/hook', { definition: { command: 'true' } });
  await press(page, 'Save');
  await press(page, 'Save mine over it');
  await page.getByText('Saved hook.').waitFor();
  const { form } = await stored(duly, 'hook');
  assert.deepEqual(form, { ...before.form, description: 'Calls', locks: ['shop'] });
  assert.match(JSON.stringify(form), /id: 9007199254740993\\nshare: 1\.0/);
});

test('markup in every field of every kind stays text', async ({ open }) => {
  const page = await open('/new');
  await field(page, 'Run it').selectOption('expression');
  for (const kind of await page
    .getByRole('radiogroup', { name: 'Kind' })
    .getByRole('radio')
    .all()) {
    await kind.click();
    await openFolds(page);
    await page.locator('input.input, textarea').evaluateAll(async (inputs, text) => {
      for (const input of inputs as HTMLInputElement[]) {
        if (input.value === text) continue;
        input.value = text;
        input.dispatchEvent(new Event('input'));
        await Promise.resolve();
      }
    }, MARKUP);
    await Promise.all([page.waitForResponse('**/check'), press(page, 'Create job')]);
    await page.getByRole('alert').filter({ hasText: '<img src=x' }).first().waitFor();
    assert.equal(await page.locator('main img, main b').count(), 0);
  }
  await pick(page, /YAML/);
  assert.match(await field(page, 'The job’s keys').inputValue(), /description: <img src=x/);
});

test('a managed import is duplicated on a phone, with an uploaded source', async ({
  duly,
  open,
}) => {
  const create =
    'import sqlite3; sqlite3.connect("shop.db").execute("CREATE TABLE stock (sku TEXT PRIMARY KEY)")';
  execFileSync('python3', ['-c', create], { cwd: duly.folder });
  const source = { connection: 'shop', table: 'stock', from: 'stock.csv' };
  duly.apply({ stock: { enabled: true, import: source } }, { connections: { shop: 'shop.db' } });
  const page = await open('/jobs/stock/edit', PHONE);
  await page.getByText('A file manages this job').waitFor();
  await page.getByRole('heading', { name: 'Definition of stock' }).waitFor();
  assert.equal(await page.getByRole('textbox').count(), 0);
  // A pause of everything is not this job's to end.
  await duly.api('POST', '/jobs/pause', {});
  await press(page, 'Pause');
  await page.getByRole('dialog').getByRole('button', { name: 'Pause' }).click();
  await press(page, 'Resume');
  await page.getByRole('button', { name: 'Pause', exact: true }).waitFor();
  await duly.api('POST', '/jobs/resume', {});
  await page.getByRole('link', { name: 'Duplicate' }).click();
  await pick(page, /An upload/);
  const file = { name: 'März 1.csv', mimeType: 'text/csv', buffer: Buffer.from('sku\na\nb\n') };
  await page.locator('[type=file]').setInputFiles(file);
  await page.locator('option:checked', { hasText: 'M-rz-1.csv' }).waitFor({ state: 'attached' });
  await openFolds(page);
  await checkAccessibility(page);
  await press(page, 'Create job');
  await press(page, 'Dry run');
  await page.getByText('2 created').waitFor();
  const { enabled, source: managedBy } = await duly.api<Job>('GET', '/jobs/stock-copy');
  assert.deepEqual([enabled, managedBy], [false, null]);
});

test('a pasted crontab is explained and imported', async ({ duly, open }) => {
  const page = await open('/');
  const crontab = (hour: number) => `MAILTO=""\n30 ${hour} * * * echo '${MARKUP}'\n`;
  await field(page, 'Crontab').fill(crontab(25));
  await page.getByText('Hour 25 is out of range').waitFor();
  assert.ok(await page.getByRole('button', { name: /^Import/ }).isDisabled());
  await field(page, 'Crontab').fill(crontab(2));
  await page.getByText('At 02:30 every day').waitFor();
  assert.equal(await page.locator('main img, main b').count(), 0);
  await checkAccessibility(page);
  await press(page, 'Import 1 job');
  await page.getByText('Imported 1 job, switched off.').waitFor();
  const { items } = await duly.api<{ items: Job[] }>('GET', '/jobs');
  assert.deepEqual(
    items.map(({ enabled, schedule }) => [enabled, schedule]),
    [[false, '30 2 * * *']],
  );
});

test('a handler is picked from those on offer, and acts with a secret', async ({ duly, open }) => {
  const handlers = [{ name: 'send-reminders', description: 'Mails those who have not paid' }];
  await duly.api('POST', '/workers', { name: 'shop', handlers });
  await duly.api('PUT', '/secrets/clerk', { value: 'a password' });
  const page = await open('/new');
  await field(page, 'Name').fill('remind');
  await pick(page, /^Handler/);
  await page.getByRole('combobox', { name: 'Handler' }).selectOption('send-reminders');
  await page.getByText('Mails those who have not paid').waitFor();
  await field(page, 'Arguments').fill('days: 3');
  await field(page, 'User').fill('clerk');
  await press(page, 'Use a secret for Password');
  await field(page, 'Password').selectOption('clerk');
  await field(page, 'Run it').selectOption('none');
  await press(page, 'Create job');
  await page.getByText('This job has no dry run').waitFor();
  assert.deepEqual((await stored(duly, 'remind')).form, {
    handler: { name: 'send-reminders', args: 'days: 3\n' },
    as: { user: 'clerk', password: { secret: 'clerk' } },
  });
});
