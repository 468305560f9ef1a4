import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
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

test('a named site has a working console in its frame, under a path', async ({ duly, open }) => {
  const site = createServer((_, response) =>
    response
      .setHeader('Content-Type', 'text/html')
      .end(
        `<link rel=icon href="data:,"><iframe width=1000 height=700 src="${duly.url}/ops/jobs"></iframe>`,
      ),
  );
  await once(site.listen(0, '127.0.0.1').unref(), 'listening');
  // To a browser, localhost and 127.0.0.1 are different sites.
  const origin = `http://localhost:${(site.address() as AddressInfo).port}`;
  duly.cli('config', 'set', 'console.frame_origin', origin);
  duly.cli('config', 'set', 'public_url', `${duly.url}/ops`);
  duly.apply({ report: { command: 'true' } });
  await duly.api('POST', '/users', { email: 'ann@example.org', role: 'operator' });
  await duly.api('PUT', '/users/ann@example.org/password', { password: PASSWORD });

  const page = await open(origin, { role: null });
  const frame = page.frameLocator('iframe');
  await frame.getByLabel('E-mail address').fill('ann@example.org');
  await frame.getByLabel('Password').fill(PASSWORD);
  await page.keyboard.press('Enter');
  await frame.getByRole('button', { name: 'Run now' }).click();
  await frame.getByRole('img', { name: '1 succeeded' }).waitFor();
  await page.reload();
  await frame.getByRole('link', { name: 'report' }).waitFor();
  await frame.getByRole('heading', { name: 'Jobs' }).click();
  await page.keyboard.type('go');
  await frame.getByRole('heading', { name: 'Overview' }).waitFor();
  assert.equal(page.frames()[1]?.url(), `${duly.url}/ops/`);
});
