import { assert, checkAccessibility, PASSWORD, test } from './harness';

test('the first account is made through a link, and logs in with its password', async ({
  duly,
  open,
}) => {
  const link = /http\S+/.exec(duly.cli('login'))?.[0] ?? '';
  const page = await open(link, { role: null });
  await page.getByLabel('E-mail address').fill('ann@example.org');
  await page.getByLabel('Choose a password').fill('short');
  await page.getByRole('button', { name: 'Create account' }).click();
  assert.match(await page.getByRole('alert').innerText(), /10/);
  await checkAccessibility(page);
  await page.getByLabel('Choose a password').fill(PASSWORD);
  await page.keyboard.press('Enter');
  await page.getByRole('heading', { name: 'Overview' }).waitFor();
  assert.equal(page.url(), `${duly.url}/`);

  await page.getByRole('button', { name: 'Log out' }).click();
  await page.getByRole('heading', { name: 'Log in' }).waitFor();
  await page.goto(link);
  await page.getByText('The link has been used or has expired').waitFor();

  await page.goto('/jobs?search=feed');
  await page.getByLabel('E-mail address').fill('ann@example.org');
  await page.getByLabel('Password').fill(PASSWORD);
  await page.keyboard.press('Enter');
  await page.getByRole('heading', { name: 'Jobs' }).waitFor();
  assert.equal(page.url(), `${duly.url}/jobs?search=feed`);

  duly.cli('user', 'logout', 'ann@example.org');
  await page.getByRole('heading', { name: 'Log in' }).waitFor();
});
