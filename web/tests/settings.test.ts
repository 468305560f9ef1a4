import { chmodSync, readFileSync } from 'node:fs';
import type { Page } from 'playwright-core';
import { assert, checkAccessibility, MARKUP, PASSWORD, PHONE, test, waitFor } from './harness';

const press = (page: Page, name: string | RegExp) =>
  page.getByRole('button', { name, exact: true }).last().click();

const goTo = (page: Page, name: string) =>
  page.getByRole('navigation', { name: 'Settings' }).getByRole('link', { name }).click();

async function submit(page: Page, name: string) {
  await page.getByRole('dialog').getByRole('button', { name, exact: true }).click();
  await page.getByRole('dialog').waitFor({ state: 'detached' });
}

test('settings are saved or refused at their field, and are on record', async ({ duly, open }) => {
  const inbox = duly.write('inbox');
  duly.env.DULY_SENDMAIL = duly.write('sendmail', `#!/bin/sh\ncat > ${inbox}`);
  chmodSync(duly.env.DULY_SENDMAIL, 0o755);
  await duly.stop();
  await duly.serve();
  const page = await open('/settings');
  await page.getByLabel('Keep runs for').fill('30d');
  await page.getByLabel('Keep logs and files for').fill('soon');
  await page.keyboard.press('Enter');
  await page.getByRole('alert').getByText('soon').waitFor();
  assert.equal(
    await page.getByLabel('Keep logs and files for').getAttribute('aria-invalid'),
    'true',
  );
  assert.deepEqual(await duly.api('GET', '/config/keep.runs'), { 'keep.runs': '30d' });
  await checkAccessibility(page);

  await page.route('**/config/keep.runs', async (route) => {
    await page.getByLabel('Runs to keep of each job').fill('77');
    await route.continue();
  });
  await page.getByLabel('Keep logs and files for').fill('9d');
  await page.getByLabel('Keep runs for').fill('31d');
  await page.keyboard.press('Enter');
  await page.getByText('Saved.', { exact: true }).waitFor();
  assert.equal(await page.getByLabel('Runs to keep of each job').inputValue(), '77');
  await press(page, 'Dismiss');

  await goTo(page, 'Mail');
  await page.getByLabel('Subject').fill(`${MARKUP} {job}`);
  await page.getByText(`${MARKUP} backup`).waitFor();
  await page.keyboard.press('Enter');
  await page.getByText('Saved.', { exact: true }).waitFor();
  await press(page, 'Send a test');
  await page.getByText('The mail server took the message').waitFor();
  assert.ok(readFileSync(inbox, 'utf8').includes(`Subject: ${MARKUP}`));
  duly.cli('config', 'set', 'mail.url', 'smtp://127.0.0.1:1');
  await press(page, 'Send a test');
  await page.getByRole('region', { name: 'Test mail' }).getByRole('alert').waitFor();
  await checkAccessibility(page);

  await goTo(page, 'Scheduler');
  await page.getByLabel('Use the service').uncheck();
  await page.keyboard.press('Enter');
  await waitFor(() => duly.cli('config', 'get', 'use_service').includes('off'));
  await checkAccessibility(page);

  await goTo(page, 'Audit log');
  await page.getByLabel('Who').fill('admin@example.org');
  await page.getByText('Made a token').waitFor({ state: 'detached' });
  await page.getByText(`${MARKUP} {job}`).waitFor();
  await checkAccessibility(page);

  // A filter is read in the zone that the times are shown in.
  const from = new Date(Date.now() + 3_600_000).toISOString().slice(0, 16);
  duly.cli('config', 'set', 'timezone', 'Asia/Tokyo');
  await page.goto(`/settings/audit?from=${from}`);
  await page.getByText('Made a token').waitFor();
  await page.getByRole('radio', { name: 'UTC' }).check();
  await page.getByText('Nothing on record matches').waitFor();
});

test('a connection is tested and saved, and stays while a job uses it', async ({ duly, open }) => {
  const page = await open('/settings/connections');
  await press(page, 'New connection');
  await page.getByLabel('Name').fill('shop');
  await page.getByLabel('Address').fill('shop.db');
  await page.getByRole('alert').getByText('must be absolute').waitFor();
  await page.getByLabel('Address').fill(duly.write('shop.db'));
  await press(page, 'Test the connection');
  await page.getByText(/Connected to SQLite/).waitFor();
  await checkAccessibility(page);
  await submit(page, 'Save');

  await press(page, 'Edit shop');
  await page.getByLabel('Address').fill('postgresql://shop@127.0.0.1:1/shop');
  await page.getByLabel('Log in with').selectOption('A password that I type');
  await page.getByLabel('Password', { exact: true }).fill(PASSWORD);
  await submit(page, 'Save');
  await page.getByRole('cell', { name: 'The secret shop.password' }).waitFor();
  assert.ok(!JSON.stringify(await duly.api('GET', '/context')).includes(PASSWORD));

  duly.apply({ tidy: { sql: { connection: 'shop', query: 'SELECT 1' } } });
  await press(page, 'Remove shop');
  await press(page, 'Remove');
  await page.getByRole('alert').getByText('still used by the job tidy').waitFor();
  duly.cli('remove', 'tidy');
  await submit(page, 'Remove');
  await page.getByText('No connections yet').waitFor();

  await goTo(page, 'Formats');
  await press(page, 'New format');
  await page.getByLabel('Name').fill('feed');
  await page.getByLabel('Each row').fill(`${MARKUP}{sku}`);
  await page.getByText(`${MARKUP}sku 2`).waitFor();
  await checkAccessibility(page);
  await submit(page, 'Save');
  await goTo(page, 'Calendars');
  await press(page, 'New calendar');
  await page.getByLabel('Name').fill('peak');
  await page.getByLabel('Days and hours').fill('17:00-22:00\n\n 2090-12-24 \n');
  await submit(page, 'Save');
  assert.deepEqual(await duly.api('GET', '/declarations/calendars'), [
    { name: 'peak', value: { entries: ['17:00-22:00', '2090-12-24'] } },
  ]);
});

test('a trigger URL and a login link that are made on a phone work', async ({ duly, open }) => {
  const page = await open('/settings/triggers', PHONE);
  await page.locator('.bottom-bar [aria-current]', { hasText: 'More' }).waitFor();
  await press(page, 'New trigger URL');
  await page.getByLabel('Name').fill('pages');
  await press(page, 'Create');
  const url = await page.getByRole('dialog').locator('pre').first().innerText();
  assert.equal((await fetch(url)).status, 200);
  await checkAccessibility(page);
  await submit(page, 'Done');
  await press(page, 'Revoke pages');
  await submit(page, 'Revoke');
  assert.equal((await fetch(url)).status, 401);

  await page.getByLabel('Part of the settings').selectOption('Accounts');
  await press(page, 'New account');
  await page.getByLabel('E-mail address').fill('bo@example.org');
  await press(page, 'Add');
  const link = await page.getByRole('dialog').locator('pre').innerText();
  await submit(page, 'Done');
  await checkAccessibility(page);
  const code = new URL(link).hash.slice(1);
  assert.ok(
    (await page.request.post('/api/v1/links/redeem', { data: { code, password: PASSWORD } })).ok(),
  );

  await page.goto('/account');
  await page.getByText('Sees jobs, runs and logs').waitFor();
  await page.getByLabel('Present password').fill(PASSWORD);
  await page.getByLabel('New password').fill(`${PASSWORD} too`);
  await press(page, 'Change password');
  await page.getByText('Your password is changed').waitFor();
  await duly.api('POST', '/login', { name: 'bo@example.org', password: `${PASSWORD} too` });
});
